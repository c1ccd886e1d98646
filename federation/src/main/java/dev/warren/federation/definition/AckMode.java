package dev.warren.federation.definition;

/** When a link acknowledges a message at its source, unless both ends are Warren. */
public enum AckMode {
  ON_CONFIRM,
  ON_PUBLISH,
  NO_ACK
}
