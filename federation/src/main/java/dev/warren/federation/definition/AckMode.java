package dev.warren.federation.definition;

import dev.warren.broker.json.Fields;

/** When a link acknowledges a message at its source, unless both ends are Warren. */
public enum AckMode {
  ON_CONFIRM,
  ON_PUBLISH,
  NO_ACK;

  /**
   * Reads a parameter's {@code ack-mode}. Parameters are stored, so these words must not change.
   */
  static AckMode read(Fields value) {
    return switch (value.text("ack-mode", "on-confirm")) {
      case "on-confirm" -> ON_CONFIRM;
      case "on-publish" -> ON_PUBLISH;
      case "no-ack" -> NO_ACK;
      default -> throw Fields.mustBe("ack-mode", "one of on-confirm, on-publish, no-ack");
    };
  }
}
