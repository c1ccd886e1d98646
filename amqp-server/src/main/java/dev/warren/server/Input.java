package dev.warren.server;

import dev.warren.codec.Frames;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.ByteToMessageDecoder;

/**
 * Buffers a connection's incoming bytes and finds the frames in them, without copying a frame out.
 */
final class Input {
  private final ByteBufAllocator allocator;
  private final BufferShare share;
  private final BufferShare.Part counted;

  ByteBuf bytes = Unpooled.EMPTY_BUFFER;
  int frameMax;

  // These describe the frame that peek found.
  int type;
  int channel;
  int payload;
  int size;

  Input(ByteBufAllocator allocator, BufferShare share, int frameMax) {
    this.share = share;
    this.counted = share.new Part();
    this.allocator = allocator;
    this.frameMax = frameMax;
  }

  /**
   * Returns a buffer to read this many bytes into. It has room in front for an unfinished frame, so
   * that {@link #add} need not copy the whole read to finish that frame.
   */
  ByteBuf bufferForRead(int readBytes) {
    int room = waitingBytes() <= readBytes ? waitingBytes() : 0;
    return allocator.ioBuffer(room + readBytes).setIndex(room, room);
  }

  void add(ByteBuf arrived) {
    int waiting = waitingBytes();
    int start = arrived.readerIndex() - waiting;
    if (waiting > 0 && start >= 0 && waiting <= arrived.readableBytes()) {
      replaceWith(arrived.setBytes(start, bytes, waiting).readerIndex(start));
    } else {
      bytes = ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(allocator, bytes, arrived);
    }
  }

  private void replaceWith(ByteBuf others) {
    bytes.release();
    bytes = others;
  }

  int waitingBytes() {
    return bytes.readableBytes();
  }

  /** Returns whether the inputs of all connections together hold more than they should. */
  boolean isMemoryTight() {
    return share.isExceeded();
  }

  /**
   * Returns whether a whole frame is next. An oversized frame fails as soon as its size has
   * arrived.
   */
  boolean peek() {
    int at = bytes.readerIndex();
    int available = bytes.writerIndex() - at;
    if (available < Frames.PREFIX_SIZE) {
      return false;
    }
    long prefix =
        available > Frames.PREFIX_SIZE
            ? bytes.getLong(at) >>> 8
            : (long) bytes.getUnsignedMedium(at) << 32 | bytes.getUnsignedInt(at + 3);
    type = (int) (prefix >>> 48);
    channel = (int) (prefix >>> 32) & 0xFFFF;
    long claimed = prefix & 0xFFFF_FFFFL;
    // Like RabbitMQ, this forgives clients that leave the frame's overhead out of the limit.
    if (claimed > frameMax) {
      throw FrameErrors.malformed(
          type,
          Unpooled.EMPTY_BUFFER,
          "{frame_too_large," + claimed + "," + (frameMax - Frames.OVERHEAD) + "}");
    }
    size = (int) claimed;
    payload = at + Frames.PREFIX_SIZE;
    if (available < size + Frames.OVERHEAD) {
      return false;
    }
    int marker = bytes.getUnsignedByte(payload + size);
    if (marker != Frames.END) {
      throw FrameErrors.malformed(type, payload(), "{invalid_frame_end_marker," + marker + "}");
    }
    return true;
  }

  boolean isContent() {
    return type == Frames.HEADER || type == Frames.BODY;
  }

  ByteBuf payload() {
    return bytes.slice(payload, size);
  }

  /** Moves past the frame. Its bytes stay where they are until {@link #trim}. */
  void consume() {
    bytes.readerIndex(payload + size + 1);
  }

  /** Goes back to a frame that was consumed, by its payload's index. */
  void rewind(int toPayload) {
    bytes.readerIndex(toPayload - Frames.PREFIX_SIZE);
  }

  /** Frees the bytes that have been consumed. */
  void trim() {
    if (!bytes.isReadable()) {
      discard();
    } else if (bytes.readerIndex() > bytes.readableBytes()) {
      replaceWith(allocator.ioBuffer(waitingBytes()).writeBytes(bytes));
    }
    counted.set(bytes.capacity());
  }

  void discard() {
    replaceWith(Unpooled.EMPTY_BUFFER);
    counted.set(0);
  }
}
