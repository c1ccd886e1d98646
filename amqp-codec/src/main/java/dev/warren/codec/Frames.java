package dev.warren.codec;

import io.netty.buffer.ByteBuf;

/**
 * Defines and writes AMQP frames: type (1 byte), channel (2), payload size (4), payload, end marker
 * (1).
 */
public final class Frames {
  /** The eight bytes that open a connection, {@code AMQP 0 0 9 1}, as one big-endian long. */
  public static final long PROTOCOL_HEADER = 0x414D5150_00000901L;

  public static final int PROTOCOL_HEADER_SIZE = Long.BYTES;

  public static final int METHOD = 1;
  public static final int HEADER = 2;
  public static final int BODY = 3;
  public static final int HEARTBEAT = 8;
  public static final int END = 0xCE;

  /** A whole heartbeat, as one big-endian long. */
  public static final long HEARTBEAT_FRAME = (long) HEARTBEAT << 56 | END;

  /** The bytes before a frame's payload. */
  public static final int PREFIX_SIZE = 7;

  /** The bytes of a frame that are not payload. */
  public static final int OVERHEAD = PREFIX_SIZE + 1;

  /** The smallest {@code frame_max} that peers may agree on. */
  public static final int MIN_FRAME_SIZE = 4096;

  /** The only class whose methods carry content. */
  public static final int BASIC_CLASS_ID = 60;

  /** The bytes of a content header's payload before its properties: class, weight and body size. */
  public static final int CONTENT_HEADER_PREFIX_SIZE = 12;

  private Frames() {}

  /** Writes a whole frame, or nothing if the method cannot be encoded. */
  public static void writeMethod(ByteBuf out, int channel, Method method) {
    int start = out.writerIndex();
    writePrefix(out, METHOD, channel, 0);
    out.writeInt(method.type().id());
    try {
      method.writeArguments(out);
    } catch (IllegalArgumentException e) {
      out.writerIndex(start);
      throw e;
    }
    int payloadStart = start + PREFIX_SIZE;
    out.setInt(payloadStart - Integer.BYTES, out.writerIndex() - payloadStart);
    out.writeByte(END);
  }

  public static void writeHeartbeat(ByteBuf out) {
    out.writeLong(HEARTBEAT_FRAME);
  }

  /**
   * Writes a content header around properties that are already encoded, from their flags word on.
   */
  public static void writeContentHeader(
      ByteBuf out, int channel, long bodySize, ByteBuf properties, int offset, int length) {
    writePrefix(out, HEADER, channel, CONTENT_HEADER_PREFIX_SIZE + length);
    out.writeShort(BASIC_CLASS_ID).writeShort(0).writeLong(bodySize);
    out.writeBytes(properties, offset, length).writeByte(END);
  }

  /** A frame's first seven bytes, in the low end of a long. */
  public static long prefix(int type, int channel, int payloadSize) {
    return (long) type << 48 | (long) channel << 32 | payloadSize;
  }

  /** Returns the last byte of one frame and the first seven of the next, to write as one long. */
  public static long endAndPrefix(int type, int channel, int payloadSize) {
    return (long) END << 56 | prefix(type, channel, payloadSize);
  }

  private static void writePrefix(ByteBuf out, int type, int channel, int payloadSize) {
    out.writeByte(type).writeShort(channel).writeInt(payloadSize);
  }
}
