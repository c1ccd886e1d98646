package dev.warren.cluster.net;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.TooLongFrameException;
import org.jspecify.annotations.Nullable;

/** Splits a stream into frames by their leading length, copying each byte once however long. */
final class FrameSplitter extends ChannelInboundHandlerAdapter {
  /** Above the largest transaction. */
  private static final int LONGEST_BYTES = 512 << 20;

  private @Nullable ByteBuf frame;
  private int length;
  private int lengthBytes;

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    ByteBuf in = (ByteBuf) message;
    try {
      while (in.isReadable() && context.channel().isActive()) {
        if (frame == null) {
          readLength(context, in);
        } else if (!frame
            .writeBytes(in, Math.min(in.readableBytes(), frame.maxWritableBytes()))
            .isWritable()) {
          ByteBuf whole = frame;
          frame = null;
          context.fireChannelRead(whole);
        }
      }
    } finally {
      in.release();
    }
  }

  private void readLength(ChannelHandlerContext context, ByteBuf in) {
    length = length << 8 | in.readUnsignedByte();
    if (++lengthBytes == Integer.BYTES) {
      if (length <= 0 || length > LONGEST_BYTES) {
        throw new TooLongFrameException("a frame claims " + length + " bytes");
      }
      frame = context.alloc().directBuffer(length, length);
      length = 0;
      lengthBytes = 0;
    }
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    if (frame != null) {
      frame.release();
      frame = null;
    }
  }
}
