package dev.warren.broker.topology;

import dev.warren.codec.FieldTable;

/** An exchange as it was declared. */
public record ExchangeDefinition(
    String vhost,
    String name,
    String type,
    boolean durable,
    boolean autoDelete,
    boolean internal,
    FieldTable arguments) {
  public static final String DELAYED_TYPE = "x-delayed-message";

  public boolean delays() {
    return type.equals(DELAYED_TYPE);
  }

  /** As error texts name it. */
  public String describe() {
    return Refusals.exchange(vhost, name);
  }
}
