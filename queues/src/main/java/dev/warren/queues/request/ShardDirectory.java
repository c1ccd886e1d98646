package dev.warren.queues.request;

import dev.warren.queues.definition.QueueDefinition;

/** Finds shards by name, and chooses one for each new queue. Any thread may ask. */
public interface ShardDirectory {
  /**
   * How many new queues of a virtual host go to one shard before the next has its turn. Sharing a
   * shard makes a fan-out cheap, but queues that are declared before their traffic begins must
   * still spread over the cores.
   */
  int QUEUES_PER_TURN = 16;

  /** Returns the port of a shard that some queue's definition names. */
  ShardPort port(String shard);

  /** Chooses a shard for a new queue, and returns the definition with that filled in. */
  QueueDefinition place(QueueDefinition queue);
}
