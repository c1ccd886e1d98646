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
  private static final int MAX_BYTES = 256 << 10;

  private final BufferShare inputShare;
  private int maxBytes = FIRST_BYTES;

  ReadSizes(BufferShare inputShare) {
    this.inputShare = inputShare;
  }

  void letGrow() {
    maxBytes = MAX_BYTES;
  }

  @Override
  @SuppressWarnings("deprecation") // Netty's only way to wrap a handle is with the older interface.
  public Handle newHandle() {
    var adaptive = new AdaptiveRecvByteBufAllocator(256, FIRST_BYTES, MAX_BYTES);
    return new DelegatingHandle(adaptive.maxMessagesPerRead(16).newHandle()) {
      @Override
      public ByteBuf allocate(ByteBufAllocator allocator) {
        int bytes = Math.min(guess(), maxBytes);
        return allocator.ioBuffer(inputShare.isExceeded() ? Math.min(bytes, TIGHT_BYTES) : bytes);
      }
    };
  }
}
