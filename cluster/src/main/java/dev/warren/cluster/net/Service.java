package dev.warren.cluster.net;

/** What one node can ask of another. The ordinal is sent: add services at the end only. */
public enum Service {
  GREET,
  APPEND_ENTRIES,
  REQUEST_VOTE,
  INSTALL_SNAPSHOT,
  START_ELECTION,
  STANDING,
  PROPOSE,
  AWAIT_TOPOLOGY,
  OFFER_SNAPSHOT,
  READ_SNAPSHOT,
  OPERATE
}
