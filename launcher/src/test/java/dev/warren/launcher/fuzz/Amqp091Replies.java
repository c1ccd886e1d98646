package dev.warren.launcher.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.codec.ConnectionMethod;
import dev.warren.codec.Frames;
import dev.warren.codec.Method;
import dev.warren.codec.PropertiesView;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import java.util.List;

/** Checks the frames of AMQP 0-9-1. */
final class Amqp091Replies extends Replies {
  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    int at = in.readerIndex();
    if (in.readableBytes() < Frames.OVERHEAD) {
      return;
    } else if (in.getLong(at) == Frames.PROTOCOL_HEADER) {
      in.skipBytes(Frames.PROTOCOL_HEADER_SIZE);
    } else if (in.readableBytes() >= in.getInt(at + 3) + Frames.OVERHEAD) {
      int type = in.readByte();
      ByteBuf payload = in.readSlice(in.skipBytes(Short.BYTES).readInt());
      assertThat((int) in.readUnsignedByte()).isEqualTo(Frames.END);
      check(type, payload);
    }
  }

  private void check(int type, ByteBuf payload) {
    assertThat(type).isIn(Frames.METHOD, Frames.HEADER, Frames.BODY, Frames.HEARTBEAT);
    if (type == Frames.HEADER) {
      int prefix = Frames.CONTENT_HEADER_PREFIX_SIZE;
      new PropertiesView().wrap(payload, prefix, payload.readableBytes() - prefix);
    } else if (type == Frames.METHOD) {
      Method method = Method.read(payload);
      if (method instanceof ConnectionMethod.Close || method instanceof ConnectionMethod.CloseOk) {
        closed.complete(null);
      }
    }
  }
}
