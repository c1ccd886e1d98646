package dev.warren.federation.endpoint;

import dev.warren.codec.Frames;
import dev.warren.codec.Method;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.WriteBufferWaterMark;
import org.jspecify.annotations.Nullable;

/** Gathers the frames of one turn of the event loop, and writes them to a socket together. */
final class FrameWriter {
  private static final int BUFFER_BYTES = 128 << 10;

  int frameMax = Frames.MIN_FRAME_SIZE;

  private final ChannelHandlerContext socket;
  private @Nullable ByteBuf filling;
  private boolean flushDue;

  FrameWriter(ChannelHandlerContext socket) {
    this.socket = socket;
    socket.channel().config().setWriteBufferWaterMark(new WriteBufferWaterMark(256 << 10, 1 << 20));
  }

  /** A buffer to write frames to. It grows if they need more than this. */
  ByteBuf bufferFor(int bytes) {
    if (filling != null && filling.writableBytes() < bytes) {
      finishBuffer();
    }
    if (filling == null) {
      filling = socket.alloc().directBuffer(Math.max(bytes, flushDue ? BUFFER_BYTES : 1024));
    }
    if (!flushDue) {
      flushDue = true;
      socket.executor().execute(this::flush);
    }
    return filling;
  }

  void method(int channel, Method method) {
    Frames.writeMethod(bufferFor(64), channel, method);
  }

  /** Writes a header and body. A large body is not copied: the socket reads it where it lies. */
  void content(int channel, LinkMessage message) {
    Frames.writeContentHeader(
        bufferFor(Frames.OVERHEAD + Frames.CONTENT_HEADER_PREFIX_SIZE + message.propertiesSize),
        channel,
        message.bodySize,
        message.properties,
        message.propertiesOffset,
        message.propertiesSize);
    for (int done = 0; done < message.bodySize; ) {
      int size = Math.min(message.bodySize - done, frameMax - Frames.OVERHEAD);
      if (size <= LinkMessage.MAX_COPIED_BYTES) {
        prefix(bufferFor(Frames.OVERHEAD + size), channel, size)
            .writeBytes(message.body, message.bodyOffset + done, size)
            .writeByte(Frames.END);
      } else {
        finishBuffer();
        write(prefix(socket.alloc().directBuffer(Frames.PREFIX_SIZE), channel, size));
        write(message.body.retainedSlice(message.bodyOffset + done, size));
        write(socket.alloc().directBuffer(1).writeByte(Frames.END));
      }
      done += size;
    }
  }

  /** Writes the next bytes of a buffer, and copies them only if they are few. */
  void bytes(ByteBuf from, int size) {
    if (size <= LinkMessage.MAX_COPIED_BYTES) {
      bufferFor(size).writeBytes(from, size);
    } else {
      finishBuffer();
      write(from.readRetainedSlice(size));
    }
  }

  /** Closes the socket once what has been written is flushed. */
  @SuppressWarnings(
      "FutureReturnValueIgnored") // The socket ends whether or not its close succeeds.
  void close() {
    socket.executor().execute(() -> socket.close());
  }

  private static ByteBuf prefix(ByteBuf out, int channel, int size) {
    return out.writeByte(Frames.BODY).writeShort(channel).writeInt(size);
  }

  boolean isWritable() {
    Channel channel = socket.channel();
    return channel.isActive() && channel.isWritable();
  }

  private void finishBuffer() {
    ByteBuf full = filling;
    filling = null;
    if (full != null) {
      write(full);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A void promise sends its failure to the pipeline.
  private void write(ByteBuf bytes) {
    socket.write(bytes, socket.voidPromise());
  }

  private void flush() {
    flushDue = false;
    finishBuffer();
    socket.flush();
  }
}
