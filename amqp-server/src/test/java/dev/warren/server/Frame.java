package dev.warren.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.Frames;
import dev.warren.codec.Method;
import dev.warren.codec.Octets;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.ArrayList;
import java.util.List;

/** One AMQP frame, as the tests write and read it. */
record Frame(int type, int channel, Octets payload) {
  static final Frame HEARTBEAT = new Frame(Frames.HEARTBEAT, 0, Octets.EMPTY);

  static Frame of(int channel, Method method) {
    ByteBuf payload = Unpooled.buffer().writeInt(method.type().id());
    method.writeArguments(payload);
    return of(Frames.METHOD, channel, payload);
  }

  /** Returns a content header without properties. */
  static Frame header(int channel, long bodySize) {
    return of(
        Frames.HEADER,
        channel,
        Unpooled.buffer()
            .writeShort(Frames.BASIC_CLASS_ID)
            .writeShort(0)
            .writeLong(bodySize)
            .writeShort(0));
  }

  static Frame body(int channel, String text) {
    return new Frame(Frames.BODY, channel, Octets.of(text));
  }

  static Frame of(int type, int channel, ByteBuf payload) {
    return new Frame(type, channel, Octets.copyOf(ByteBufUtil.getBytes(payload)));
  }

  static ByteBuf encode(List<Frame> frames) {
    ByteBuf out = Unpooled.buffer();
    for (Frame frame : frames) {
      frame.payload.writeLong(out.writeByte(frame.type).writeShort(frame.channel));
      out.writeByte(Frames.END);
    }
    return out;
  }

  /** Removes what has been written to the socket, which must be whole frames. */
  static List<Frame> takeFrom(EmbeddedChannel socket) {
    List<Frame> frames = new ArrayList<>();
    for (ByteBuf in; (in = socket.readOutbound()) != null; in.release()) {
      while (in.isReadable()) {
        frames.add(of(in.readByte(), in.readUnsignedShort(), in.readSlice(in.readInt())));
        assertThat((int) in.readUnsignedByte()).isEqualTo(Frames.END);
      }
    }
    return frames;
  }

  ByteBuf bytes() {
    return Unpooled.wrappedBuffer(payload.toByteArray());
  }

  Method method() {
    assertThat(type).as("the type of %s", this).isEqualTo(Frames.METHOD);
    return Method.read(bytes());
  }
}
