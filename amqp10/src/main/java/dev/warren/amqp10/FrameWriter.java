package dev.warren.amqp10;

import dev.warren.amqp10.codec.Descriptors;
import dev.warren.amqp10.codec.Performatives;
import dev.warren.amqp10.codec.ValueWriter;
import dev.warren.server.ClientSocket;
import io.netty.buffer.ByteBuf;
import org.apache.qpid.protonj2.codec.EncodingCodes;
import org.apache.qpid.protonj2.types.security.SaslPerformative;
import org.apache.qpid.protonj2.types.transport.Role;

/**
 * Writes one connection's frames: size (4 bytes), offset of the body in words (1), type (1),
 * channel (2), body.
 */
final class FrameWriter {
  static final long AMQP_HEADER = 0x414D5150_00010000L;
  static final long SASL_HEADER = 0x414D5150_03010000L;
  static final long EMPTY_FRAME = 0x00000008_02000000L;
  static final int HEADER_BYTES = 8;
  static final int AMQP = 0;
  static final int SASL = 1;
  static final int MIN_FRAME_BYTES = 512;

  /** At least the size of a header with a transfer or a disposition. */
  private static final int OVERHEAD_BYTES = 40;

  private final ClientSocket socket;

  /** The largest frame that the client takes. */
  int frameMax = MIN_FRAME_BYTES;

  FrameWriter(ClientSocket socket) {
    this.socket = socket;
  }

  int maxPayload() {
    return frameMax - OVERHEAD_BYTES;
  }

  void protocolHeader(long header) {
    socket.bufferFor(Long.BYTES).writeLong(header);
  }

  void send(int channel, Object performative) {
    byte[] body = Performatives.encode(performative);
    ByteBuf out = socket.bufferFor(HEADER_BYTES + body.length);
    int frame = begin(out, performative instanceof SaslPerformative ? SASL : AMQP, channel);
    end(out.writeBytes(body), frame);
  }

  /** Writes one frame of a delivery, with as much of the message as fits, and moves past that. */
  void transfer(int channel, int handle, int deliveryId, boolean settled, ByteBuf message) {
    int size = Math.min(message.readableBytes(), maxPayload());
    ByteBuf out = socket.bufferFor(OVERHEAD_BYTES + size);
    int frame = begin(out, AMQP, channel);
    ValueWriter fields = new ValueWriter(out).descriptor(Descriptors.TRANSFER);
    int list = fields.beginList();
    fields.uint(handle).uint(deliveryId);
    out.writeByte(EncodingCodes.VBIN8)
        .writeByte(Integer.BYTES)
        .writeInt(deliveryId)
        .writeByte(EncodingCodes.UINT0);
    fields.bool(settled).bool(size < message.readableBytes()).end(list, 6);
    end(out.writeBytes(message, size), frame);
  }

  /** Settles a range of deliveries with an outcome that has no fields. */
  void settle(int channel, Role role, int first, int last, int outcome) {
    ByteBuf out = socket.bufferFor(OVERHEAD_BYTES);
    int frame = begin(out, AMQP, channel);
    ValueWriter fields = new ValueWriter(out).descriptor(Descriptors.DISPOSITION);
    int list = fields.beginList();
    fields.bool(role == Role.RECEIVER).uint(first).uint(last).bool(true).descriptor(outcome);
    out.writeByte(EncodingCodes.LIST0);
    fields.end(list, 5);
    end(out, frame);
  }

  private static int begin(ByteBuf out, int type, int channel) {
    out.writeLong(EMPTY_FRAME | (long) type << 16 | channel);
    return out.writerIndex() - HEADER_BYTES;
  }

  private static void end(ByteBuf out, int frame) {
    out.setInt(frame, out.writerIndex() - frame);
  }
}
