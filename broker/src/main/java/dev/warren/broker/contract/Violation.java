package dev.warren.broker.contract;

import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.PropertiesView;

/** Records that a message failed a contract's schema, and why. */
public record Violation(
    String contract, String exchange, String routingKey, BodyError fault, long timeMs) {
  public String describe() {
    return "the message breaks contract '%s' at %s".formatted(contract, fault.describe());
  }

  /** Returns the properties for the parked copy, which says why it is there and does not expire. */
  public BasicProperties mark(PropertiesView properties) {
    FieldTable headers =
        properties
            .headers()
            .with("x-parked-reason", FieldValue.of("contract"))
            .with("x-parked-by", FieldValue.of(contract))
            .with("x-parked-path", FieldValue.of(fault.path()))
            .with("x-parked-error", FieldValue.of(fault.reason()))
            .with("x-parked-exchange", FieldValue.of(exchange))
            .with("x-parked-routing-key", FieldValue.of(routingKey));
    return properties.decode().withHeaders(headers).withExpiration(null);
  }
}
