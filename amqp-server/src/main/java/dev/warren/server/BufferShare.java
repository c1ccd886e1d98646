package dev.warren.server;

import java.util.concurrent.atomic.AtomicLong;

/** Buffers that connections hold for one purpose. Above their share, each makes do with less. */
final class BufferShare {
  private final AtomicLong total = new AtomicLong();
  private final long share;

  BufferShare(long share) {
    this.share = share;
  }

  boolean isTight() {
    return total.get() > share;
  }

  /** One connection's part. */
  final class Part {
    private long counted;

    /** Touches nothing shared as long as nothing is left over between turns. */
    void set(long bytes) {
      if (bytes != counted) {
        total.addAndGet(bytes - counted);
        counted = bytes;
      }
    }
  }
}
