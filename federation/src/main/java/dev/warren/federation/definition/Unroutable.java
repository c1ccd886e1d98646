package dev.warren.federation.definition;

/** What a link does with a message that reaches no queue at its destination. */
public enum Unroutable {
  /** Keeps it, and goes on once it can be routed. */
  HOLD,
  /** Puts it into this broker's parked queue. */
  PARK,
  /** Counts it as skipped. */
  DROP
}
