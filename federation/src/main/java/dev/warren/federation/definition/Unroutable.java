package dev.warren.federation.definition;

import dev.warren.broker.json.Fields;
import org.jspecify.annotations.Nullable;

/** What a link does with a message that reaches no queue at its destination. */
public enum Unroutable {
  /** Keeps it, and goes on once it can be routed. */
  HOLD,
  /** Puts it into this broker's parked queue. */
  PARK,
  /** Counts it as skipped. */
  DROP;

  /**
   * Reads a parameter's {@code on-unroutable}, if it has one. These stored words must not change.
   */
  static @Nullable Unroutable read(Fields value) {
    if (!value.has("on-unroutable")) {
      return null;
    }
    return switch (value.text("on-unroutable")) {
      case "hold" -> HOLD;
      case "park" -> PARK;
      case "drop" -> DROP;
      default -> throw Fields.mustBe("on-unroutable", "one of hold, park, drop");
    };
  }
}
