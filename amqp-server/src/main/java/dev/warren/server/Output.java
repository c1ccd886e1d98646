package dev.warren.server;

import dev.warren.codec.Frames;
import dev.warren.codec.Method;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Buffers the frames to be written to one socket, and sends them with one flush. A large body is
 * split into frames only as fast as the socket drains, so it costs no memory while its reader is
 * stalled.
 */
final class Output {
  private static final int MAX_BUFFER_BYTES = 256 << 10;
  private static final int MIN_BUFFER_BYTES = 512;
  private static final int MAX_COPIED_BODY_BYTES = 32 << 10;

  /** With more unsent output than this, the connection stops serving its input. */
  private static final long MAX_QUEUED_BYTES = 8 << 20;

  /** This lower limit applies once all connections' unsent output exceeds its share of memory. */
  private static final long TIGHT_MAX_QUEUED_BYTES = 64 << 10;

  /** From this size on, a frame's body goes to the socket from where it lies. */
  private static final int MIN_UNCOPIED_BYTES = 16 << 10;

  private static final int UNCOPIED_BYTES_PER_FLUSH = 512 << 10;

  private static final int NOT_A_BODY = -1;

  /** Finished frames, or the rest of a body for this channel. */
  private record Piece(ByteBuf bytes, int bodyChannel, int memoryBytes) {}

  private final ChannelHandlerContext socket;
  private final BufferShare share;
  private final BufferShare.Part counted;
  private final Deque<Piece> pieces = new ArrayDeque<>(2);
  private @Nullable ByteBuf filling;
  private long queuedBytes;
  private long maxQueuedBytes = MAX_QUEUED_BYTES;
  private boolean returned;
  private int bytesSinceFlush;
  private int bytesAtLastFlush;
  private boolean flushing;

  int frameMax = Frames.MIN_FRAME_SIZE;

  /** Set by each write to the socket, and cleared by whoever sends heartbeats. */
  boolean wrote;

  /** The bytes sent that the session's statistics do not include yet. */
  long sentBytes;

  Output(ChannelHandlerContext socket, BufferShare share) {
    this.counted = share.new Part();
    this.share = share;
    this.socket = socket;
  }

  /** Returns a buffer to write frames to, with room for this many bytes. */
  ByteBuf bufferFor(int bytes) {
    ByteBuf out = filling;
    if (out == null || out.writableBytes() < bytes) {
      finishBuffer();
      int expected = Math.max(MIN_BUFFER_BYTES, Math.max(bytesAtLastFlush, bytesSinceFlush));
      out = socket.alloc().directBuffer(Math.max(bytes, Math.min(expected, MAX_BUFFER_BYTES)));
      filling = out;
    }
    return out;
  }

  void method(int channel, Method method) {
    Frames.writeMethod(bufferFor(64), channel, method);
  }

  /**
   * Writes a body's frames.
   *
   * @param stored whether its bytes are the journal's, which stay valid and so need no copy
   */
  void body(int channel, ByteBuf bytes, int offset, int length, boolean stored) {
    if (stored && length > MAX_COPIED_BODY_BYTES) {
      finishBuffer();
      enqueue(new Piece(bytes.retainedSlice(offset, length), channel, MAX_COPIED_BODY_BYTES));
      return;
    }
    for (int done = 0; done < length; ) {
      int size = Math.min(length - done, frameMax - Frames.OVERHEAD);
      writeBodyFrame(bufferFor(size + Frames.OVERHEAD), channel, bytes, offset + done, size);
      done += size;
    }
  }

  /** Writes the frames of a large body that goes back to its publisher, without copying it. */
  void returnBody(int channel, ByteBuf body) {
    finishBuffer();
    enqueue(new Piece(body, channel, body.readableBytes()));
    returned = true;
  }

  /** Returns whether {@link #returnBody} was called since this was last asked. */
  boolean takeReturned() {
    boolean was = returned;
    returned = false;
    return was;
  }

  /** Returns whether a body of this size may simply be copied into one frame. */
  boolean takesInOneFrame(int bodySize) {
    return bodySize <= Math.min(MAX_COPIED_BODY_BYTES, frameMax - Frames.OVERHEAD);
  }

  private static void writeBodyFrame(ByteBuf out, int channel, ByteBuf body, int offset, int size) {
    out.writeByte(Frames.BODY).writeShort(channel).writeInt(size);
    out.writeBytes(body, offset, size).writeByte(Frames.END);
  }

  private void finishBuffer() {
    if (filling != null) {
      bytesSinceFlush += filling.readableBytes();
      enqueue(new Piece(filling, NOT_A_BODY, filling.capacity()));
      filling = null;
    }
  }

  private void enqueue(Piece piece) {
    pieces.add(piece);
    queuedBytes += piece.memoryBytes;
  }

  boolean isFull() {
    return queuedBytes > maxQueuedBytes;
  }

  /** Returns whether more than a little waits for the socket. */
  boolean isBehind() {
    return queuedBytes > TIGHT_MAX_QUEUED_BYTES;
  }

  boolean isFlushing() {
    return flushing;
  }

  private void countUnread() {
    counted.set(queuedBytes);
    maxQueuedBytes =
        queuedBytes > 0 && share.isExceeded() ? TIGHT_MAX_QUEUED_BYTES : MAX_QUEUED_BYTES;
  }

  /** Writes what the socket will take, and returns whether that was everything. */
  boolean flush() {
    flushing = true;
    finishBuffer();
    if (bytesSinceFlush > 0) {
      bytesAtLastFlush = bytesSinceFlush;
      bytesSinceFlush = 0;
    }
    while (!pieces.isEmpty() && socket.channel().isWritable()) {
      long uncopied = 0;
      do {
        uncopied += writeNext();
      } while (!pieces.isEmpty() && (socket.channel().isWritable() || isCheapToGoOn(uncopied)));
      socket.flush();
      wrote = true;
    }
    flushing = false;
    countUnread();
    return pieces.isEmpty() && socket.channel().isWritable();
  }

  /**
   * Bodies that go from where they lie take no memory in Netty, so several share one system call.
   */
  private boolean isCheapToGoOn(long uncopied) {
    return uncopied > 0
        && uncopied < UNCOPIED_BYTES_PER_FLUSH
        && socket.channel().bytesBeforeWritable() < uncopied + MAX_COPIED_BODY_BYTES;
  }

  /** Returns how many bytes it passed on without a copy. */
  private int writeNext() {
    Piece piece = pieces.getFirst();
    if (piece.bodyChannel == NOT_A_BODY) {
      queuedBytes -= pieces.removeFirst().memoryBytes;
      write(piece.bytes);
      return 0;
    }
    ByteBuf body = piece.bytes;
    int size = Math.min(body.readableBytes(), frameMax - Frames.OVERHEAD);
    boolean uncopied = size >= MIN_UNCOPIED_BYTES && body.isDirect();
    if (uncopied) {
      write(
          socket
              .alloc()
              .directBuffer(Frames.PREFIX_SIZE)
              .writeByte(Frames.BODY)
              .writeShort(piece.bodyChannel)
              .writeInt(size));
      write(body.retainedSlice(body.readerIndex(), size));
      write(socket.alloc().directBuffer(1).writeByte(Frames.END));
    } else {
      ByteBuf frame = socket.alloc().directBuffer(size + Frames.OVERHEAD);
      writeBodyFrame(frame, piece.bodyChannel, body, body.readerIndex(), size);
      write(frame);
    }
    if (!body.skipBytes(size).isReadable()) {
      queuedBytes -= pieces.removeFirst().memoryBytes;
      body.release();
    }
    return uncopied ? size : 0;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A void promise sends its failure to the pipeline.
  private void write(ByteBuf bytes) {
    sentBytes += bytes.readableBytes();
    socket.write(bytes, socket.voidPromise());
  }

  void discard() {
    finishBuffer();
    pieces.forEach(piece -> piece.bytes.release());
    pieces.clear();
    queuedBytes = 0;
    countUnread();
  }
}
