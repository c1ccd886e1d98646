package dev.warren.amqp10.codec;

import dev.warren.codec.Octets;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.UUID;
import org.apache.qpid.protonj2.codec.EncodingCodes;

/** Encodes values straight into a buffer, for the frames and sections that every message needs. */
public final class ValueWriter {
  private static final int MAX_NARROW = 0xFF;

  private final ByteBuf out;

  public ValueWriter(ByteBuf out) {
    this.out = out;
  }

  public ValueWriter descriptor(int code) {
    out.writeMedium(EncodingCodes.SMALLULONG << 8 | code);
    return this;
  }

  public ValueWriter none() {
    out.writeByte(EncodingCodes.NULL);
    return this;
  }

  public ValueWriter bool(boolean value) {
    out.writeByte(value ? EncodingCodes.BOOLEAN_TRUE : EncodingCodes.BOOLEAN_FALSE);
    return this;
  }

  /** Writes a number of one to eight bytes, as many as its format code asks for. */
  public ValueWriter fixed(byte code, long bits) {
    out.writeByte(code);
    switch ((code & 0xFF) >> 4) {
      case 5 -> out.writeByte((int) bits);
      case 6 -> out.writeShort((int) bits);
      case 7 -> out.writeInt((int) bits);
      default -> out.writeLong(bits);
    }
    return this;
  }

  public ValueWriter uint(int value) {
    return fixed(value >>> 8 == 0 ? EncodingCodes.SMALLUINT : EncodingCodes.UINT, value);
  }

  public ValueWriter ulong(long value) {
    return fixed(EncodingCodes.ULONG, value);
  }

  public ValueWriter timestamp(long epochMs) {
    return fixed(EncodingCodes.TIMESTAMP, epochMs);
  }

  public ValueWriter uuid(UUID value) {
    out.writeByte(EncodingCodes.UUID)
        .writeLong(value.getMostSignificantBits())
        .writeLong(value.getLeastSignificantBits());
    return this;
  }

  public ValueWriter string(String text) {
    return sized(EncodingCodes.STR8, EncodingCodes.STR32, Octets.of(text));
  }

  public ValueWriter symbol(String text) {
    return sized(EncodingCodes.SYM8, EncodingCodes.SYM32, Octets.of(text));
  }

  public ValueWriter binary(Octets bytes) {
    return sized(EncodingCodes.VBIN8, EncodingCodes.VBIN32, bytes);
  }

  /** Writes a string if the bytes are UTF-8 without a zero, and otherwise a binary. */
  public ValueWriter textOrBinary(Octets bytes) {
    String text = bytes.text();
    return text.indexOf(0) < 0 && Octets.of(text).equals(bytes)
        ? sized(EncodingCodes.STR8, EncodingCodes.STR32, bytes)
        : binary(bytes);
  }

  private ValueWriter sized(byte narrow, byte wide, Octets bytes) {
    if (bytes.length() <= MAX_NARROW) {
      bytes.writeShort(out.writeByte(narrow));
    } else {
      bytes.writeLong(out.writeByte(wide));
    }
    return this;
  }

  /** Begins a binary whose bytes the caller writes. */
  public ValueWriter binaryOfSize(int size) {
    out.writeByte(EncodingCodes.VBIN32).writeInt(size);
    return this;
  }

  public ValueWriter copy(Value value) {
    value.copyTo(out);
    return this;
  }

  public ValueWriter strings(List<String> texts) {
    int array = beginArray(EncodingCodes.STR32);
    texts.forEach(text -> Octets.of(text).writeLong(out));
    return end(array, texts.size());
  }

  /** Each {@code begin} returns what {@link #end} needs. */
  public int beginList() {
    out.writeByte(EncodingCodes.LIST32);
    return beginElement();
  }

  public int beginMap() {
    out.writeByte(EncodingCodes.MAP32);
    return beginElement();
  }

  public int beginArray(byte elementCode) {
    out.writeByte(EncodingCodes.ARRAY32);
    int array = beginElement();
    out.writeByte(elementCode);
    return array;
  }

  /** Begins a list or map inside an array, which has given its format code. */
  public int beginElement() {
    out.writeLong(0);
    return out.writerIndex() - Long.BYTES;
  }

  /** A map's count is that of its keys and values together. */
  public ValueWriter end(int begun, int count) {
    out.setLong(begun, (long) (out.writerIndex() - begun - Integer.BYTES) << 32 | count);
    return this;
  }
}
