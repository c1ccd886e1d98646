package dev.warren.cluster.simulation;

import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Random;

/** The one clock, random source and thread of a simulation. */
final class Scheduler {
  static final long US = 1_000;
  static final long MS = 1_000 * US;
  static final long SECOND = 1_000 * MS;

  private record Event(long dueNs, long order, Runnable task) {}

  final Random random;
  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingLong(Event::dueNs).thenComparingLong(Event::order));
  private long nowNs;
  private long scheduled;
  private long trace;

  Scheduler(long seed) {
    // Neighbouring seeds of Random begin alike.
    random = new Random(seed * 0x9E3779B97F4A7C15L);
  }

  long nowNs() {
    return nowNs;
  }

  void after(long delayNs, Runnable task) {
    events.add(new Event(nowNs + delayNs, scheduled++, task));
  }

  void runNext() {
    Event next = events.remove();
    nowNs = next.dueNs;
    note(next.dueNs + next.order);
    next.task.run();
  }

  /** Spread evenly over the orders of magnitude, so that short and long times are both common. */
  long between(long minNs, long maxNs) {
    return (long) (minNs * StrictMath.pow((double) maxNs / minNs, random.nextDouble()));
  }

  boolean oneIn(int chances) {
    return random.nextInt(chances) == 0;
  }

  void note(long value) {
    trace = 31 * trace + value;
  }

  /** A hash of the time of every event so far, and of all that was noted. */
  long trace() {
    return trace;
  }
}
