package dev.warren.queues.request;

import dev.warren.queues.definition.QueueDefinition;

/** Finds shards by name, and chooses one for each new queue. Any thread may ask. */
public interface ShardDirectory {
  /** The way into a shard that some queue names. */
  ShardPort port(String shard);

  /** The queue, with its shard filled in. */
  QueueDefinition place(QueueDefinition queue);
}
