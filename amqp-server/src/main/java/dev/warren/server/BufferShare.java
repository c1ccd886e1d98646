package dev.warren.server;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts the buffer memory that all connections hold for one purpose. While the total is above its
 * share, each connection buffers less.
 */
final class BufferShare {
  private final AtomicLong total = new AtomicLong();
  private final long share;

  BufferShare(long share) {
    this.share = share;
  }

  boolean isExceeded() {
    return total.get() > share;
  }

  /** Counts one connection's part of the total. */
  final class Part {
    private long counted;

    /**
     * Updates the shared total only on a change, so a connection that keeps no bytes causes no
     * contention.
     */
    void set(long bytes) {
      if (bytes != counted) {
        total.addAndGet(bytes - counted);
        counted = bytes;
      }
    }
  }
}
