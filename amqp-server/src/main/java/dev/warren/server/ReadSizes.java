package dev.warren.server;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.RecvByteBufAllocator;

/**
 * Sizes a socket's read buffers: small until its client has logged in, and then as large as its
 * traffic calls for and memory allows. It is one object for both, because a Netty channel keeps the
 * allocator that it first read with.
 */
final class ReadSizes implements RecvByteBufAllocator {
  private static final int FIRST_BYTES = 2048;
  private static final int TIGHT_BYTES = 16 << 10;

  /**
   * Smaller reads leave a flooded socket nearly full, and then each of them has to reopen the
   * sender's window.
   */
  private static final int MAX_BYTES = 1 << 20;

  /** After this many, the loop's other sockets have their turn. */
  private static final int READS_PER_TURN = 4;

  private final Input input;
  private int maxBytes = FIRST_BYTES;

  ReadSizes(Input input) {
    this.input = input;
  }

  void letGrow() {
    maxBytes = MAX_BYTES;
  }

  @Override
  @SuppressWarnings("deprecation") // Netty's only way to wrap a handle is with the older interface.
  public Handle newHandle() {
    var adaptive = new AdaptiveRecvByteBufAllocator(256, FIRST_BYTES, MAX_BYTES);
    return new DelegatingHandle(adaptive.maxMessagesPerRead(READS_PER_TURN).newHandle()) {
      @Override
      public ByteBuf allocate(ByteBufAllocator unused) {
        int bytes = Math.min(guess(), maxBytes);
        return input.bufferForRead(input.isMemoryTight() ? Math.min(bytes, TIGHT_BYTES) : bytes);
      }
    };
  }
}
