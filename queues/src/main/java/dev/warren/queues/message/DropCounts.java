package dev.warren.queues.message;

import java.util.concurrent.atomic.AtomicLongArray;

/** How many messages this node has dropped since it started, by reason. */
public final class DropCounts {
  private final AtomicLongArray counts = new AtomicLongArray(DropReason.values().length);

  public void add(DropReason reason, long messages) {
    counts.addAndGet(reason.ordinal(), messages);
  }

  public long get(DropReason reason) {
    return counts.get(reason.ordinal());
  }
}
