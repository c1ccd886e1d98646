package dev.warren.codec;

import io.netty.buffer.ByteBuf;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * An immutable table of named values. It keeps their order, but equality ignores it. Of two fields
 * with one name on the wire, the first counts.
 */
public final class FieldTable {
  public static final FieldTable EMPTY = new FieldTable(Map.of());

  /** How many tables and arrays may lie inside one another on the wire, the outermost included. */
  public static final int MAX_NESTING = 64;

  private final Map<Octets, FieldValue> fields;

  /** Takes ownership of {@code fields}. */
  FieldTable(Map<Octets, FieldValue> fields) {
    this.fields = fields;
  }

  public static Builder builder() {
    return new Builder();
  }

  /**
   * Consumes a table, from its four-byte length on.
   *
   * @throws AmqpException {@code FRAME_ERROR} if it is malformed or nested too deeply
   */
  public static FieldTable read(ByteBuf in) {
    int start = in.readerIndex();
    int end = FieldScanner.checkTable(in, start, in.writerIndex());
    if (end == FieldScanner.MALFORMED) {
      throw new AmqpException(ReplyCode.FRAME_ERROR, "malformed field table");
    }
    in.readerIndex(end);
    return FieldDecoder.table(in, start);
  }

  /** Writes the table, from its four-byte length on. */
  public void write(ByteBuf out) {
    FieldEncoder.writeTable(out, this);
  }

  public @Nullable FieldValue get(String name) {
    return fields.isEmpty() ? null : get(Octets.of(name));
  }

  public @Nullable FieldValue get(Octets name) {
    return fields.get(name);
  }

  /** Returns the field's text; null if it is absent or not a long string. */
  public @Nullable String text(String name) {
    FieldValue value = get(name);
    return value == null ? null : value.asText();
  }

  /** Returns the field's number; null if it is absent or not an integer. */
  public @Nullable Long number(String name) {
    FieldValue value = get(name);
    return value == null ? null : value.asLong();
  }

  /** A copy with the field replaced in place, or added at the end. */
  public FieldTable with(String name, FieldValue value) {
    if (fields.isEmpty()) {
      return new FieldTable(Map.of(fieldName(name), value));
    }
    Map<Octets, FieldValue> copy = new LinkedHashMap<>(fields);
    copy.put(fieldName(name), value);
    return new FieldTable(copy);
  }

  public FieldTable without(String name) {
    if (get(name) == null) {
      return this;
    }
    Map<Octets, FieldValue> copy = new LinkedHashMap<>(fields);
    copy.remove(Octets.of(name));
    return new FieldTable(copy);
  }

  /** Returns the fields in order, with their names as text. Each call makes a copy. */
  public Map<String, FieldValue> entries() {
    Map<String, FieldValue> entries = new LinkedHashMap<>();
    fields.forEach((name, value) -> entries.putIfAbsent(name.text(), value));
    return Collections.unmodifiableMap(entries);
  }

  /** Visits the fields in order, with their names exactly as on the wire. */
  public void forEach(BiConsumer<Octets, FieldValue> visitor) {
    fields.forEach(visitor);
  }

  public int size() {
    return fields.size();
  }

  public boolean isEmpty() {
    return fields.isEmpty();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FieldTable that && fields.equals(that.fields);
  }

  @Override
  public int hashCode() {
    return fields.hashCode();
  }

  @Override
  public String toString() {
    return fields.toString();
  }

  private static Octets fieldName(String name) {
    Octets octets = Octets.of(name);
    octets.requireShort();
    return octets;
  }

  /** Collects fields in order. Putting a name again replaces its value. */
  public static final class Builder {
    private final Map<Octets, FieldValue> fields = new LinkedHashMap<>();

    private Builder() {}

    public Builder put(String name, FieldValue value) {
      fields.put(fieldName(name), value);
      return this;
    }

    public Builder put(String name, String text) {
      return put(name, FieldValue.of(text));
    }

    public Builder put(String name, long number) {
      return put(name, FieldValue.of(number));
    }

    public Builder put(String name, boolean flag) {
      return put(name, FieldValue.of(flag));
    }

    public Builder put(String name, FieldTable table) {
      return put(name, FieldValue.of(table));
    }

    public Builder putAll(FieldTable table) {
      fields.putAll(table.fields);
      return this;
    }

    public FieldTable build() {
      return new FieldTable(new LinkedHashMap<>(fields));
    }
  }
}
