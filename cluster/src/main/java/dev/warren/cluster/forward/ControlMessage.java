package dev.warren.cluster.forward;

import dev.warren.codec.record.Tag;

/**
 * The messages that open and close a session between a node and a shard's leader. A session lasts
 * for at most one term, and the node that joins numbers it.
 */
sealed interface ControlMessage {
  /** The leader announces that it serves the shard. */
  @Tag("Offer")
  record Offer(@Tag("term") long term) implements ControlMessage {}

  /** The leader has stopped serving, and has dropped all unanswered requests. */
  @Tag("Withdraw")
  record Withdraw() implements ControlMessage {}

  /** A node opens a session. {@code sender} identifies that node until it restarts. */
  @Tag("Arrive")
  record Join(@Tag("visit") int sessionId, @Tag("term") long term, @Tag("sender") long sender)
      implements ControlMessage {}

  /** The node has finished restoring its consumers and their unacknowledged deliveries. */
  @Tag("Restored")
  record Restored(@Tag("visit") int sessionId) implements ControlMessage {}

  /** The node ends its session, because it has found a newer leader. */
  @Tag("Leave")
  record Leave() implements ControlMessage {}
}
