package dev.warren.queues.definition;

import java.util.List;

/**
 * A live view of a declared queue's definition and settings. Another thread may change it at any
 * time.
 */
public interface DeclaredQueue {
  QueueDefinition definition();

  /** Tells its virtual host from a deleted one of the same name. */
  long vhostId();

  QueueSettings settings();

  /** Whether an operator has stopped its deliveries. */
  boolean isPaused();

  /** The shards that it has moved out of. Publishes may still be on their way to them. */
  List<String> formerShards();

  default long id() {
    return definition().id();
  }

  default String name() {
    return definition().name();
  }

  /** Whether it lives in this shard, or is moving out of it. */
  default boolean concerns(String shard) {
    return definition().shards().contains(shard);
  }

  /** Whether a body of this size would not fit even if the queue were empty. */
  default boolean isTooSmallFor(int bodySize) {
    return bodySize > settings().maxMessageSize()
        || (definition().type() != QueueType.STREAM && bodySize > settings().maxBytes());
  }
}
