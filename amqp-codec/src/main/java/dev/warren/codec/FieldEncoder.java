package dev.warren.codec;

import io.netty.buffer.ByteBuf;

/** Writes tables and values. */
final class FieldEncoder {
  private FieldEncoder() {}

  static void writeTable(ByteBuf out, FieldTable table) {
    int start = reserveLength(out);
    table.forEach(
        (name, value) -> {
          name.writeShort(out);
          writeValue(out, value);
        });
    fillInLength(out, start);
  }

  private static void writeValue(ByteBuf out, FieldValue value) {
    if (value instanceof FieldValue.LongString v) {
      v.value().writeLong(out.writeByte('S'));
    } else if (value instanceof FieldValue.Bool v) {
      out.writeByte('t').writeBoolean(v.value());
    } else if (value instanceof FieldValue.Int8 v) {
      out.writeByte('b').writeByte(v.value());
    } else if (value instanceof FieldValue.Uint8 v) {
      out.writeByte('B').writeByte(v.value());
    } else if (value instanceof FieldValue.Int16 v) {
      out.writeByte('s').writeShort(v.value());
    } else if (value instanceof FieldValue.Uint16 v) {
      out.writeByte('u').writeShort(v.value());
    } else if (value instanceof FieldValue.Int32 v) {
      out.writeByte('I').writeInt(v.value());
    } else if (value instanceof FieldValue.Uint32 v) {
      out.writeByte('i').writeInt((int) v.value());
    } else if (value instanceof FieldValue.Int64 v) {
      out.writeByte('l').writeLong(v.value());
    } else if (value instanceof FieldValue.Float32 v) {
      out.writeByte('f').writeFloat(v.value());
    } else if (value instanceof FieldValue.Float64 v) {
      out.writeByte('d').writeDouble(v.value());
    } else if (value instanceof FieldValue.Decimal v) {
      out.writeByte('D').writeByte(v.scale()).writeInt(v.unscaled());
    } else if (value instanceof FieldValue.Binary v) {
      v.value().writeLong(out.writeByte('x'));
    } else if (value instanceof FieldValue.Timestamp v) {
      out.writeByte('T').writeLong(v.epochSeconds());
    } else if (value instanceof FieldValue.Table v) {
      writeTable(out.writeByte('F'), v.value());
    } else if (value instanceof FieldValue.Array v) {
      int start = reserveLength(out.writeByte('A'));
      v.values().forEach(element -> writeValue(out, element));
      fillInLength(out, start);
    } else {
      out.writeByte('V');
    }
  }

  private static int reserveLength(ByteBuf out) {
    return out.writeInt(0).writerIndex();
  }

  private static void fillInLength(ByteBuf out, int start) {
    out.setInt(start - Integer.BYTES, out.writerIndex() - start);
  }
}
