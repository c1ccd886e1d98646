package dev.warren.routing;

import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Prints values as they appear in RabbitMQ's error texts and events. */
public final class ErlangTerm {
  private ErlangTerm() {}

  static String of(String text) {
    if (text.isEmpty()) {
      return "<<>>";
    }
    String escaped =
        text.replace("\\", "\\\\")
            .replace("\"", "\\\"")
            .replace("\n", "\\n")
            .replace("\r", "\\r")
            .replace("\t", "\\t");
    return "<<\"" + escaped + (text.chars().allMatch(c -> c < 0x80) ? "\">>" : "\"/utf8>>");
  }

  static String of(FieldValue original) {
    FieldValue value = HeaderCondition.comparable(original);
    if (value instanceof FieldValue.LongString string) {
      return of(string.value().text());
    }
    if (value instanceof FieldValue.Int64 integer) {
      return Long.toString(integer.value());
    }
    if (value instanceof FieldValue.Float64 real) {
      return Double.toString(real.value());
    }
    if (value instanceof FieldValue.Bool bool) {
      return Boolean.toString(bool.value());
    }
    if (value instanceof FieldValue.Decimal decimal) {
      return "{" + decimal.scale() + "," + Integer.toUnsignedString(decimal.unscaled()) + "}";
    }
    StringJoiner list = new StringJoiner(",", "[", "]");
    if (value instanceof FieldValue.Array array) {
      array.values().forEach(element -> list.add("{" + typed(element) + "}"));
      return list.toString();
    }
    if (value instanceof FieldValue.Table table) {
      fieldsOf(table.value()).forEach(list::add);
      return list.toString();
    }
    return "undefined";
  }

  /** Prints each field as a tuple of its name, type and value. */
  public static List<String> fieldsOf(FieldTable table) {
    List<String> fields = new ArrayList<>();
    table.forEach((name, field) -> fields.add("{" + of(name.text()) + "," + typed(field) + "}"));
    return fields;
  }

  private static String typed(FieldValue value) {
    return value.typeName() + "," + of(value);
  }
}
