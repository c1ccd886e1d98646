package dev.warren.queues.report;

import java.util.Arrays;

/**
 * The totals of each {@link Count} at one moment, and their rates.
 *
 * @param perHour empty while nothing rises
 */
@SuppressWarnings("ArrayRecordComponent") // Never changed or compared.
public record Throughput(long[] totals, long[] perHour) {
  static final long[] ZEROS = {};
  public static final Throughput NONE = new Throughput(ZEROS, ZEROS);

  public long total(Count count) {
    return at(totals, count.index());
  }

  public double perSecond(Count count) {
    return at(perHour, count.index()) / 3600.0;
  }

  /** Returns how many connections are open. */
  public long connections() {
    return total(Count.CONNECTION_CREATED) - total(Count.CONNECTION_CLOSED);
  }

  /** Returns how many channels are open. */
  public long channels() {
    return total(Count.CHANNEL_CREATED) - total(Count.CHANNEL_CLOSED);
  }

  public Throughput plus(Throughput other) {
    return new Throughput(sum(totals, other.totals), sum(perHour, other.perHour));
  }

  public Throughput withoutRates() {
    return new Throughput(totals, ZEROS);
  }

  public boolean hasTotalsOf(Throughput other) {
    return Arrays.equals(totals, other.totals);
  }

  private static long at(long[] values, int index) {
    return index < values.length ? values[index] : 0;
  }

  private static long[] sum(long[] a, long[] b) {
    if (a.length == 0 || b.length == 0) {
      return a.length == 0 ? b : a;
    }
    long[] sum = new long[Math.max(a.length, b.length)];
    Arrays.setAll(sum, i -> at(a, i) + at(b, i));
    return sum;
  }
}
