package dev.warren.broker.pressure;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * A limited number of bytes that connections reserve from. Any thread may use it.
 *
 * <p>Reservations wait as in fair queueing: each is due when it would be met if all that wait were
 * served at the same rate. So a small one passes a crowd of large ones, and a large one is not
 * starved.
 */
public final class MemoryBudget {
  private record Waiter(long bytes, long due, Runnable onGranted) {}

  private final long limit;
  private final Queue<Waiter> waiting = new PriorityQueue<>(Comparator.comparingLong(Waiter::due));
  private long used;
  private long servedToEach;

  public MemoryBudget(long limit) {
    this.limit = limit;
  }

  public long limit() {
    return limit;
  }

  public synchronized boolean tryReserve(long bytes) {
    boolean first = waiting.isEmpty() || servedToEach + bytes < waiting.element().due;
    if (!first || used + bytes > limit) {
      return false;
    }
    take(bytes);
    return true;
  }

  /**
   * Reserves now and returns true, or reserves later and then runs the callback.
   *
   * @param bytes at most the limit
   */
  public synchronized boolean reserve(long bytes, Runnable onGranted) {
    boolean now = tryReserve(bytes);
    if (!now) {
      waiting.add(new Waiter(bytes, servedToEach + bytes, onGranted));
    }
    return now;
  }

  private void take(long bytes) {
    used += bytes;
    servedToEach += bytes / (waiting.size() + 1);
  }

  public synchronized boolean isContended() {
    return !waiting.isEmpty();
  }

  public void release(long bytes) {
    List<Waiter> granted = new ArrayList<>(0);
    synchronized (this) {
      used -= bytes;
      while (!waiting.isEmpty() && used + waiting.element().bytes <= limit) {
        Waiter next = waiting.remove();
        take(next.bytes);
        granted.add(next);
      }
    }
    granted.forEach(waiter -> waiter.onGranted.run());
  }
}
