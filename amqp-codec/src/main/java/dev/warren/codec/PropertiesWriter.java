package dev.warren.codec;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** Writes properties, which must come in wire order, and flags those that are present. */
final class PropertiesWriter {
  private final ByteBuf out;
  private final int flagsAt;

  PropertiesWriter(ByteBuf out) {
    this.out = out;
    this.flagsAt = out.writerIndex();
    out.writeShort(0);
  }

  PropertiesWriter octets(int property, @Nullable Octets value) {
    if (value != null) {
      value.writeShort(flag(property));
    }
    return this;
  }

  PropertiesWriter table(int property, @Nullable FieldTable value) {
    if (value != null) {
      value.write(flag(property));
    }
    return this;
  }

  PropertiesWriter uint8(int property, @Nullable Integer value) {
    if (value != null) {
      flag(property).writeByte(value);
    }
    return this;
  }

  PropertiesWriter int64(int property, @Nullable Long value) {
    if (value != null) {
      flag(property).writeLong(value);
    }
    return this;
  }

  private ByteBuf flag(int property) {
    return out.setShort(flagsAt, out.getShort(flagsAt) | Property.flag(property));
  }
}
