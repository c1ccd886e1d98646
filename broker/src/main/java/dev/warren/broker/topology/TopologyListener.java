package dev.warren.broker.topology;

/** Is notified of changes to the topology, on the thread that applies them. */
public interface TopologyListener {
  /** A queue is about to appear, or its settings have changed. */
  default void queueDefined(Queue queue) {}

  /** A move has begun, gone a step on, or ended. */
  default void queueMoved(Queue queue) {}

  default void queueRemoved(Queue queue) {}

  /** A user, permission or virtual host has changed. */
  default void accessChanged() {}

  /** An erasure has begun, come further, or been forgotten. */
  default void erasuresChanged() {}
}
