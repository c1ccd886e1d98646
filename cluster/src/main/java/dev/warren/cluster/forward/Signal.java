package dev.warren.cluster.forward;

/**
 * What two nodes tell each other about a shard. A visit is one node's dealings with one leader in
 * one term, and is numbered by the visiting node.
 */
public sealed interface Signal {
  /** The sender serves this shard. */
  record Offer(String shard, long term) implements Signal {}

  /** It no longer does, and has dropped whatever it had not answered. */
  record Withdraw(String shard) implements Signal {}

  record Arrive(int visit, String shard, long term) implements Signal {}

  /** The visitor has said what its consumers hold. */
  record Restored(int visit) implements Signal {}

  record Leave(int visit) implements Signal {}
}
