package dev.warren.queues.message;

import java.util.concurrent.atomic.AtomicLongArray;

/** Counts messages by {@link DropReason}. Any thread may use it. */
public final class DropCounts {
  private final AtomicLongArray counts = new AtomicLongArray(DropReason.values().length);

  public void add(DropReason reason, long messages) {
    counts.addAndGet(reason.ordinal(), messages);
  }

  public long get(DropReason reason) {
    return counts.get(reason.ordinal());
  }
}
