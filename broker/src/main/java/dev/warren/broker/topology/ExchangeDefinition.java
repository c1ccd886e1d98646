package dev.warren.broker.topology;

import dev.warren.codec.FieldTable;
import dev.warren.codec.record.Tag;

/** An exchange as it was declared. */
@Tag("ExchangeDefinition")
public record ExchangeDefinition(
    @Tag("vhost") String vhost,
    @Tag("name") String name,
    @Tag("type") String type,
    @Tag("durable") boolean durable,
    @Tag("autoDelete") boolean autoDelete,
    @Tag("internal") boolean internal,
    @Tag("arguments") FieldTable arguments) {
  public static final String DELAYED_TYPE = "x-delayed-message";

  public boolean delays() {
    return type.equals(DELAYED_TYPE);
  }

  /** Names the exchange as error texts do. */
  public String describe() {
    return Refusals.exchange(vhost, name);
  }
}
