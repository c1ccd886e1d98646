package dev.warren.queues.request;

import dev.warren.queues.definition.QueueDefinition;

/** Finds shards by name, and chooses one for each new queue. Any thread may ask. */
public interface ShardDirectory {
  /** Returns the port of a shard that some queue's definition names. */
  ShardPort port(String shard);

  /** Chooses a shard for a new queue, and returns the definition with that filled in. */
  QueueDefinition place(QueueDefinition queue);
}
