package dev.warren.codec;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Decodes tables and values that {@link FieldScanner} has checked. */
final class FieldDecoder {
  private FieldDecoder() {}

  /** Returns the table whose length is at {@code at}. */
  static FieldTable table(ByteBuf buf, int at) {
    int next = at + Integer.BYTES;
    int end = next + buf.getInt(at);
    if (next == end) {
      return FieldTable.EMPTY;
    }
    Map<Octets, FieldValue> fields = new LinkedHashMap<>();
    while (next < end) {
      int value = FieldScanner.endOfShortString(buf, next, end);
      fields.putIfAbsent(shortString(buf, next), value(buf, value));
      next = FieldScanner.endOfValue(buf, value, end);
    }
    return new FieldTable(fields);
  }

  /** Returns the value whose type tag is at {@code tagAt}. */
  static FieldValue value(ByteBuf buf, int tagAt) {
    int at = tagAt + 1;
    return switch (buf.getByte(tagAt)) {
      case 't' -> new FieldValue.Bool(buf.getBoolean(at));
      case 'b' -> new FieldValue.Int8(buf.getByte(at));
      case 'B' -> new FieldValue.Uint8(buf.getUnsignedByte(at));
      case 's' -> new FieldValue.Int16(buf.getShort(at));
      case 'u' -> new FieldValue.Uint16(buf.getUnsignedShort(at));
      case 'I' -> new FieldValue.Int32(buf.getInt(at));
      case 'i' -> new FieldValue.Uint32(buf.getUnsignedInt(at));
      // 'L' is the grammar's tag for a signed long. RabbitMQ reads it, and writes 'l'.
      case 'l', 'L' -> new FieldValue.Int64(buf.getLong(at));
      case 'f' -> new FieldValue.Float32(buf.getFloat(at));
      case 'd' -> new FieldValue.Float64(buf.getDouble(at));
      case 'D' -> new FieldValue.Decimal(buf.getUnsignedByte(at), buf.getInt(at + 1));
      case 'S' -> new FieldValue.LongString(longString(buf, at));
      case 'x' -> new FieldValue.Binary(longString(buf, at));
      case 'T' -> new FieldValue.Timestamp(buf.getLong(at));
      case 'A' -> array(buf, at);
      case 'F' -> new FieldValue.Table(table(buf, at));
      case 'V' -> new FieldValue.None();
      default -> throw new IllegalStateException("the buffer changed after it was checked");
    };
  }

  static Octets shortString(ByteBuf buf, int at) {
    return Octets.copyOf(buf, at + 1, buf.getUnsignedByte(at));
  }

  private static Octets longString(ByteBuf buf, int at) {
    return Octets.copyOf(buf, at + Integer.BYTES, buf.getInt(at));
  }

  private static FieldValue array(ByteBuf buf, int at) {
    int start = at + Integer.BYTES;
    int end = start + buf.getInt(at);
    List<FieldValue> values = new ArrayList<>();
    for (int next = start; next < end; next = FieldScanner.endOfValue(buf, next, end)) {
      values.add(value(buf, next));
    }
    return new FieldValue.Array(values);
  }
}
