package dev.warren.cluster.net;

/** What one node can ask of another. The ordinal is sent: add services at the end only. */
public enum Service {
  GREET,
  PROPOSE,
  AWAIT_TOPOLOGY,
  OPERATE,
  READ_JOURNAL,
  READ_ENTRIES,
  RENEW_LEASE
}
