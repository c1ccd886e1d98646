package dev.warren.federation.endpoint;

import dev.warren.amqp10.codec.Descriptors;
import dev.warren.amqp10.codec.Performatives;
import dev.warren.amqp10.codec.ValueWriter;
import io.netty.buffer.ByteBuf;
import org.apache.qpid.protonj2.codec.EncodingCodes;
import org.apache.qpid.protonj2.types.security.SaslPerformative;

/** Writes the frames of AMQP 1.0. Those that every message needs are written without objects. */
final class Amqp10Writer {
  static final long SASL_HEADER = 0x414D5150_03010000L;
  static final long AMQP_HEADER = 0x414D5150_00010000L;
  static final int PREFIX_BYTES = 8;
  private static final int TRANSFER_BYTES = PREFIX_BYTES + 21;
  private static final int DISPOSITION_BYTES = PREFIX_BYTES + 22;

  private final FrameWriter frames;

  Amqp10Writer(FrameWriter frames) {
    this.frames = frames;
  }

  void header(long protocol) {
    frames.bufferFor(Long.BYTES).writeLong(protocol);
  }

  void heartbeat() {
    prefix(PREFIX_BYTES, 0, 0, 0);
  }

  void frame(int channel, Object performative) {
    byte[] body = Performatives.encode(performative);
    prefix(PREFIX_BYTES + body.length, 0, performative instanceof SaslPerformative ? 1 : 0, channel)
        .writeBytes(body);
  }

  private ByteBuf prefix(int bytes, int payload, int type, int channel) {
    return frames
        .bufferFor(bytes)
        .writeInt(bytes + payload)
        .writeByte(PREFIX_BYTES / Integer.BYTES)
        .writeByte(type)
        .writeShort(channel);
  }

  /** Sends as much of a message as fits in a frame, on the link with handle zero. */
  void transfer(int channel, int deliveryId, boolean settled, ByteBuf message) {
    int size = Math.min(message.readableBytes(), frames.frameMax - TRANSFER_BYTES);
    list(prefix(TRANSFER_BYTES, size, 0, channel), Descriptors.TRANSFER, TRANSFER_BYTES, 6)
        .writeByte(EncodingCodes.UINT0)
        .writeByte(EncodingCodes.UINT)
        .writeInt(deliveryId)
        .writeByte(EncodingCodes.VBIN8)
        .writeByte(Integer.BYTES)
        .writeInt(deliveryId)
        .writeByte(EncodingCodes.UINT0)
        .writeByte(flag(settled))
        .writeByte(flag(size < message.readableBytes()));
    frames.bytes(message, size);
  }

  /** Settles received deliveries, with an outcome that has no fields. */
  void disposition(int channel, int first, int last, int outcome) {
    ByteBuf out =
        list(
                prefix(DISPOSITION_BYTES, 0, 0, channel),
                Descriptors.DISPOSITION,
                DISPOSITION_BYTES,
                5)
            .writeByte(flag(true))
            .writeByte(EncodingCodes.UINT)
            .writeInt(first)
            .writeByte(EncodingCodes.UINT)
            .writeInt(last)
            .writeByte(flag(true));
    described(out, outcome).writeByte(EncodingCodes.LIST0);
  }

  /** Begins a list that fills the rest of a frame of this size. */
  private static ByteBuf list(ByteBuf out, int descriptor, int frameBytes, int fields) {
    return described(out, descriptor)
        .writeByte(EncodingCodes.LIST8)
        .writeByte(frameBytes - PREFIX_BYTES - 5)
        .writeByte(fields);
  }

  private static ByteBuf described(ByteBuf out, int descriptor) {
    new ValueWriter(out).descriptor(descriptor);
    return out;
  }

  private static byte flag(boolean value) {
    return value ? EncodingCodes.BOOLEAN_TRUE : EncodingCodes.BOOLEAN_FALSE;
  }
}
