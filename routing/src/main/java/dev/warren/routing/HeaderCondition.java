package dev.warren.routing;

import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;

/**
 * The condition that a binding of a headers exchange puts on one header.
 *
 * @param value in {@link #comparable} form; void asks only that the header be present
 */
record HeaderCondition(Octets name, FieldValue value) {
  private static final FieldValue PRESENT = new FieldValue.None();

  HeaderCondition {
    value = comparable(value);
  }

  static HeaderCondition presenceOf(Octets name) {
    return new HeaderCondition(name, PRESENT);
  }

  /**
   * Maps values that match to equal ones. As in RabbitMQ, width does not matter, nor whether bytes
   * were sent as a string, but an integer never matches a float, and types inside arrays and tables
   * count.
   */
  static FieldValue comparable(FieldValue value) {
    if (value instanceof FieldValue.Binary binary) {
      return new FieldValue.LongString(binary.value());
    }
    if (value instanceof FieldValue.Float32 single) {
      return new FieldValue.Float64(single.value());
    }
    if (value instanceof FieldValue.Timestamp timestamp) {
      return FieldValue.of(timestamp.epochSeconds());
    }
    Long integer = value.asLong();
    return integer == null ? value : FieldValue.of(integer);
  }

  boolean asksPresenceOnly() {
    return value.equals(PRESENT);
  }

  boolean holdsFor(FieldTable headers) {
    FieldValue actual = headers.get(name);
    return actual != null && (asksPresenceOnly() || value.equals(comparable(actual)));
  }
}
