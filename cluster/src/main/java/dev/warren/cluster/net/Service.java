package dev.warren.cluster.net;

/**
 * The calls that one node can make to another. The ordinal is sent: add services at the end only.
 */
public enum Service {
  GREET,
  PROPOSE,
  AWAIT_TOPOLOGY,
  OPERATE,
  READ_JOURNAL,
  READ_ENTRIES,
  RENEW_LEASE,

  /** Asks a node without a cluster which nodes it would found one with. */
  LIST_FOUNDERS
}
