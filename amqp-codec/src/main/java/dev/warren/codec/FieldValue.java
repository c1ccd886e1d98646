package dev.warren.codec;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value in a field table or array. There is a record for each wire type, so a round trip keeps
 * the type. The types are those of RabbitMQ's errata, not of the 0-9-1 grammar.
 */
public sealed interface FieldValue {

  static FieldValue of(String text) {
    return new LongString(Octets.of(text));
  }

  static FieldValue of(long number) {
    return new Int64(number);
  }

  static FieldValue of(boolean flag) {
    return new Bool(flag);
  }

  static FieldValue of(FieldTable table) {
    return new Table(table);
  }

  /** Returns the type as RabbitMQ's error texts name it. */
  String typeName();

  /** Returns the text of a long string; null for any other type. */
  default @Nullable String asText() {
    return null;
  }

  /** Returns the value of an integer of any width; null for any other type. */
  default @Nullable Long asLong() {
    return null;
  }

  private static void requireUnsigned(long value, int bits) {
    if (value >>> bits != 0) {
      throw new IllegalArgumentException(value + " does not fit " + bits + " unsigned bits");
    }
  }

  record Bool(boolean value) implements FieldValue {
    @Override
    public String typeName() {
      return "bool";
    }
  }

  record Int8(byte value) implements FieldValue {
    @Override
    public String typeName() {
      return "byte";
    }

    @Override
    public Long asLong() {
      return (long) value;
    }
  }

  record Uint8(int value) implements FieldValue {
    public Uint8 {
      requireUnsigned(value, 8);
    }

    @Override
    public String typeName() {
      return "unsignedbyte";
    }

    @Override
    public Long asLong() {
      return (long) value;
    }
  }

  record Int16(short value) implements FieldValue {
    @Override
    public String typeName() {
      return "short";
    }

    @Override
    public Long asLong() {
      return (long) value;
    }
  }

  record Uint16(int value) implements FieldValue {
    public Uint16 {
      requireUnsigned(value, 16);
    }

    @Override
    public String typeName() {
      return "unsignedshort";
    }

    @Override
    public Long asLong() {
      return (long) value;
    }
  }

  record Int32(int value) implements FieldValue {
    @Override
    public String typeName() {
      return "signedint";
    }

    @Override
    public Long asLong() {
      return (long) value;
    }
  }

  record Uint32(long value) implements FieldValue {
    public Uint32 {
      requireUnsigned(value, 32);
    }

    @Override
    public String typeName() {
      return "unsignedint";
    }

    @Override
    public Long asLong() {
      return value;
    }
  }

  record Int64(long value) implements FieldValue {
    @Override
    public String typeName() {
      return "long";
    }

    @Override
    public Long asLong() {
      return value;
    }
  }

  record Float32(float value) implements FieldValue {
    @Override
    public String typeName() {
      return "float";
    }
  }

  record Float64(double value) implements FieldValue {
    @Override
    public String typeName() {
      return "double";
    }
  }

  record Decimal(int scale, int unscaled) implements FieldValue {
    public Decimal {
      requireUnsigned(scale, 8);
    }

    @Override
    public String typeName() {
      return "decimal";
    }
  }

  record LongString(Octets value) implements FieldValue {
    @Override
    public String typeName() {
      return "longstr";
    }

    @Override
    public String asText() {
      return value.text();
    }
  }

  record Binary(Octets value) implements FieldValue {
    @Override
    public String typeName() {
      return "binary";
    }
  }

  record Timestamp(long epochSeconds) implements FieldValue {
    @Override
    public String typeName() {
      return "timestamp";
    }
  }

  record Array(List<FieldValue> values) implements FieldValue {
    public Array {
      values = List.copyOf(values);
    }

    @Override
    public String typeName() {
      return "array";
    }
  }

  record Table(FieldTable value) implements FieldValue {
    @Override
    public String typeName() {
      return "table";
    }
  }

  record None() implements FieldValue {
    @Override
    public String typeName() {
      return "void";
    }
  }
}
