package dev.warren.cluster.net;

/** A node dials each other node twice, so that bulk data does not delay votes and heartbeats. */
public enum Lane {
  CONSENSUS,
  DATA
}
