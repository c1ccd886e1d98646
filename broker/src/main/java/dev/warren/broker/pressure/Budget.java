package dev.warren.broker.pressure;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Bytes that connections share, granted in the order asked. Any thread may use it. */
public final class Budget {
  private record Claim(long bytes, Runnable onGranted) {}

  private final long limit;
  private final Deque<Claim> waiting = new ArrayDeque<>();
  private long used;

  public Budget(long limit) {
    this.limit = limit;
  }

  public long limit() {
    return limit;
  }

  public synchronized boolean tryReserve(long bytes) {
    boolean fits = waiting.isEmpty() && used + bytes <= limit;
    used += fits ? bytes : 0;
    return fits;
  }

  /** Reserves now and returns true, or reserves later and then runs the callback. */
  public synchronized boolean reserve(long bytes, Runnable onGranted) {
    boolean now = tryReserve(bytes);
    if (!now) {
      waiting.add(new Claim(bytes, onGranted));
    }
    return now;
  }

  public synchronized boolean isContended() {
    return !waiting.isEmpty();
  }

  public void release(long bytes) {
    List<Claim> granted = new ArrayList<>(0);
    synchronized (this) {
      used -= bytes;
      while (!waiting.isEmpty() && used + waiting.getFirst().bytes <= limit) {
        used += waiting.getFirst().bytes;
        granted.add(waiting.removeFirst());
      }
    }
    granted.forEach(claim -> claim.onGranted.run());
  }
}
