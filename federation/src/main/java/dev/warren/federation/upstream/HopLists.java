package dev.warren.federation.upstream;

import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the lists of brokers that a message or a binding has crossed, the latest first.
 */
final class HopLists {
  private HopLists() {}

  /** Anything but a list is a client's doing, and counts for nothing. */
  static List<FieldValue> in(@Nullable FieldValue value) {
    return value instanceof FieldValue.Array hops ? hops.values() : List.of();
  }

  static FieldValue of(FieldTable latest, Stream<FieldValue> earlier) {
    return new FieldValue.Array(
        Stream.concat(Stream.of(new FieldValue.Table(latest)), earlier).toList());
  }
}
