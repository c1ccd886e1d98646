package dev.warren.broker.pressure;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A limited number of bytes that connections reserve from. Any thread may use it.
 *
 * <p>Reservations wait as in fair queueing: each is due when it would be met if all that wait were
 * served at the same rate. So a small one passes a crowd of large ones, and a large one is not
 * starved.
 *
 * <p>A {@link Holder} waits for more while it keeps what it has. If all that is reserved belongs to
 * such waiters, none would ever be served. One of them may then exceed the limit, up to twice.
 */
public final class MemoryBudget {
  /** Has reservations that it releases only once it has got more. */
  public interface Holder {
    /** Any thread calls this. It must drop before the bytes are released. */
    long heldBytes();
  }

  private record Waiter(long bytes, long due, @Nullable Holder holder, Runnable onGranted) {}

  private final long limit;
  private final Queue<Waiter> waiting = new PriorityQueue<>(Comparator.comparingLong(Waiter::due));
  private final List<Waiter> waitingHolders = new ArrayList<>(0);

  /** The only one that is served while the limit is exceeded. */
  private @Nullable Holder overdrawing;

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
  public boolean reserve(long bytes, Runnable onGranted) {
    return reserve(bytes, null, onGranted);
  }

  /** As above, for a caller that may hold other reservations meanwhile. */
  public boolean reserve(long bytes, @Nullable Holder holder, Runnable onGranted) {
    Waiter waiter;
    Waiter overdrawn;
    synchronized (this) {
      if (tryReserve(bytes)) {
        return true;
      }
      waiter = new Waiter(bytes, servedToEach + bytes, holder, onGranted);
      waiting.add(waiter);
      if (holder != null && holder.heldBytes() > 0) {
        waitingHolders.add(waiter);
      }
      overdrawn = overdraw();
    }
    if (overdrawn != null && !overdrawn.equals(waiter)) {
      overdrawn.onGranted.run();
    }
    return waiter.equals(overdrawn);
  }

  /** Whether all that is reserved is held by those that wait for more. */
  public synchronized boolean isDeadlocked() {
    long held = 0;
    for (Waiter waiter : waitingHolders) {
      held += Objects.requireNonNull(waiter.holder).heldBytes();
    }
    return held > 0 && held >= used;
  }

  /** Ends a deadlock if it can, and returns the waiter that it has served for that. */
  private @Nullable Waiter overdraw() {
    for (Waiter waiter : isDeadlocked() ? waitingHolders : List.<Waiter>of()) {
      if ((used <= limit || Objects.equals(waiter.holder, overdrawing))
          && used + waiter.bytes <= 2 * limit
          && Objects.requireNonNull(waiter.holder).heldBytes() > 0) {
        overdrawing = waiter.holder;
        return serve(waiter);
      }
    }
    return null;
  }

  private Waiter serve(Waiter waiter) {
    waiting.remove(waiter);
    waitingHolders.remove(waiter);
    take(waiter.bytes);
    return waiter;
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
        granted.add(serve(waiting.element()));
      }
      Waiter overdrawn = overdraw();
      if (overdrawn != null) {
        granted.add(overdrawn);
      } else if (used <= limit) {
        overdrawing = null;
      }
    }
    granted.forEach(waiter -> waiter.onGranted.run());
  }
}
