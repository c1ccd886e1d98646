package dev.warren.queues.report;

import java.util.Arrays;

/**
 * Keeps counts and their rates, for one thread at a time. A rate covers the current window of time
 * and the one before. Windows advance when the meter is used, so an idle one costs nothing.
 */
public final class Meter {
  private static final long WINDOW_MS = 2_500;
  private static final double MS_PER_HOUR = 3_600_000;

  private final int size;

  /** The totals: now, when this window began, and when the last one did. */
  private final long[] counts;

  private long windowStartMs;

  public Meter(int size) {
    this.size = size;
    this.counts = new long[3 * size];
  }

  public void add(Count count, long amount, long nowMs) {
    advanceWindow(nowMs);
    counts[count.index()] += amount;
  }

  public void add(long[] amounts, long nowMs) {
    advanceWindow(nowMs);
    for (int i = 0; i < size; i++) {
      counts[i] += amounts[i];
    }
  }

  private void advanceWindow(long nowMs) {
    long elapsedMs = nowMs - windowStartMs;
    // Threads read the clock at slightly different times; only a clock set back is far behind.
    if (elapsedMs >= WINDOW_MS || elapsedMs < -WINDOW_MS) {
      boolean adjoins = elapsedMs > 0 && elapsedMs < 2 * WINDOW_MS;
      System.arraycopy(counts, adjoins ? size : 0, counts, 2 * size, size);
      System.arraycopy(counts, 0, counts, size, size);
      windowStartMs = nowMs - Math.floorMod(nowMs, WINDOW_MS);
    }
  }

  public Throughput read(long nowMs) {
    advanceWindow(nowMs);
    long[] totals = Arrays.copyOf(counts, size);
    if (Arrays.equals(counts, 0, size, counts, 2 * size, 3 * size)) {
      return new Throughput(totals, Throughput.ZEROS);
    }
    long spanMs = WINDOW_MS + Math.max(0, nowMs - windowStartMs);
    long[] perHour = new long[size];
    Arrays.setAll(
        perHour, i -> Math.round((counts[i] - counts[2 * size + i]) * MS_PER_HOUR / spanMs));
    return new Throughput(totals, perHour);
  }
}
