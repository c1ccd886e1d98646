package dev.warren.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An immutable string of bytes: what AMQP calls a string, usually but not always UTF-8. */
public final class Octets implements Comparable<Octets> {
  public static final Octets EMPTY = new Octets(new byte[0]);

  /** The most bytes that a short string holds. */
  public static final int MAX_SHORT_LENGTH = 255;

  private final byte[] bytes;

  private Octets(byte[] bytes) {
    this.bytes = bytes;
  }

  public static Octets of(String text) {
    return new Octets(text.getBytes(UTF_8));
  }

  public static Octets copyOf(byte[] bytes) {
    return new Octets(bytes.clone());
  }

  public static Octets copyOf(ByteBuf buf, int offset, int length) {
    byte[] bytes = new byte[length];
    buf.getBytes(offset, bytes);
    return new Octets(bytes);
  }

  public int length() {
    return bytes.length;
  }

  public byte[] toByteArray() {
    return bytes.clone();
  }

  /** Returns a view of the bytes, which cannot change them. */
  public ByteBuf asBuffer() {
    return Unpooled.wrappedBuffer(bytes).asReadOnly();
  }

  /** Returns the bytes as UTF-8, with U+FFFD for those that are not. */
  public String text() {
    return new String(bytes, UTF_8);
  }

  /** Writes a one-byte length and the bytes. */
  public void writeShort(ByteBuf out) {
    requireShort();
    out.writeByte(bytes.length).writeBytes(bytes);
  }

  /** Writes a four-byte length and the bytes. */
  public void writeLong(ByteBuf out) {
    out.writeInt(bytes.length).writeBytes(bytes);
  }

  void requireShort() {
    if (bytes.length > MAX_SHORT_LENGTH) {
      throw new IllegalArgumentException(
          "a short string holds at most " + MAX_SHORT_LENGTH + " bytes, not " + bytes.length);
    }
  }

  /** Returns whether {@code buf} has these bytes at {@code offset}. */
  boolean occursAt(ByteBuf buf, int offset) {
    for (int i = 0; i < bytes.length; i++) {
      if (buf.getByte(offset + i) != bytes[i]) {
        return false;
      }
    }
    return true;
  }

  /**
   * Compares unsigned bytes. Being comparable also keeps hash maps fast when a client picks
   * colliding names.
   */
  @Override
  public int compareTo(Octets other) {
    return Arrays.compareUnsigned(bytes, other.bytes);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Octets that && Arrays.equals(bytes, that.bytes);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(bytes);
  }

  @Override
  public String toString() {
    return text();
  }

  public static boolean fitsShortString(String text) {
    return Octets.of(text).length() <= Octets.MAX_SHORT_LENGTH;
  }
}
