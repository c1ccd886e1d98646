package dev.warren.cluster.forward;

/**
 * What two nodes tell each other about a shard. A visit is one node's dealings with one leader in
 * one term, and is numbered by the visiting node.
 */
sealed interface ControlMessage {
  /** The sender serves the shard. */
  record Offer(long term) implements ControlMessage {}

  /** It no longer does, and has dropped whatever it had not answered. */
  record Withdraw() implements ControlMessage {}

  /** Begins a visit. The sender is the same until the visiting node restarts. */
  record Arrive(int visit, long term, long sender) implements ControlMessage {}

  /** The visitor has said what its consumers hold. */
  record Restored(int visit) implements ControlMessage {}

  record Leave() implements ControlMessage {}
}
