package dev.warren.codec;

import io.netty.buffer.ByteBuf;

/** Writes one method's arguments in order. */
final class ArgumentWriter {
  private final ByteBuf out;

  ArgumentWriter(ByteBuf out) {
    this.out = out;
  }

  ArgumentWriter uint8(int value) {
    out.writeByte(value);
    return this;
  }

  ArgumentWriter uint16(int value) {
    out.writeShort(value);
    return this;
  }

  ArgumentWriter uint32(long value) {
    out.writeInt((int) value);
    return this;
  }

  ArgumentWriter int64(long value) {
    out.writeLong(value);
    return this;
  }

  ArgumentWriter bits(boolean... lowestFirst) {
    int packed = 0;
    for (int i = 0; i < lowestFirst.length; i++) {
      packed |= lowestFirst[i] ? 1 << i : 0;
    }
    return uint8(packed);
  }

  ArgumentWriter shortText(String value) {
    return shortOctets(Octets.of(value));
  }

  ArgumentWriter shortOctets(Octets value) {
    value.writeShort(out);
    return this;
  }

  ArgumentWriter longOctets(Octets value) {
    value.writeLong(out);
    return this;
  }

  ArgumentWriter table(FieldTable value) {
    value.write(out);
    return this;
  }
}
