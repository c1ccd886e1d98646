package dev.warren.broker.counting;

import java.util.Arrays;
import java.util.List;

/** A histogram of durations. Any thread may use it. */
public final class Latency {
  /** The upper bounds of all buckets but the last, which has none. */
  public static final List<Long> BOUNDS_MICROS =
      List.of(
          100L,
          250L,
          500L,
          1_000L,
          2_500L,
          5_000L,
          10_000L,
          25_000L,
          50_000L,
          100_000L,
          250_000L,
          500_000L,
          1_000_000L,
          5_000_000L);

  /** How many durations fell into each bucket, and their sum. */
  public record Reading(List<Long> buckets, long totalNanos) {
    public long count() {
      return buckets.stream().mapToLong(Long::longValue).sum();
    }
  }

  private final long[] buckets = new long[BOUNDS_MICROS.size() + 1];
  private long totalNanos;

  public synchronized void record(long nanos) {
    int bucket = 0;
    while (bucket < BOUNDS_MICROS.size() && nanos > BOUNDS_MICROS.get(bucket) * 1_000) {
      bucket++;
    }
    buckets[bucket]++;
    totalNanos += nanos;
  }

  public synchronized Reading read() {
    return new Reading(Arrays.stream(buckets).boxed().toList(), totalNanos);
  }
}
