package dev.warren.tests.faults;

import dev.warren.tests.harness.Messages;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/**
 * Compares what one queue delivered with what was published to it. A stream is one channel's
 * publishes, numbered from 1. Any thread may report.
 */
public final class Checker {
  /**
   * What went wrong.
   *
   * @param lost confirmed, and never delivered
   * @param duplicated delivered again, where that is not allowed
   * @param reordered delivered after a later one of its stream
   * @param unexpected never published, or changed on the way
   */
  public record Faults(long lost, long duplicated, long reordered, long unexpected) {
    public static final Faults NONE = new Faults(0, 0, 0, 0);
  }

  private static final class Tally {
    final BitSet confirmed = new BitSet();
    final BitSet delivered = new BitSet();
    int published;
    int highestDelivered;
  }

  private final Map<Integer, Tally> streams = new HashMap<>();
  private long duplicated;
  private long reordered;
  private long unexpected;

  /** A body that says which it is, and whose other bytes follow from that. */
  public static byte[] body(int stream, int number) {
    int size = 2 * Integer.BYTES + (number % 997 == 0 ? 700_000 : number % 400);
    return ByteBuffer.wrap(Messages.randomBytes(size, (long) stream << 32 | number))
        .putInt(stream)
        .putInt(number)
        .array();
  }

  public synchronized void published(int stream, int number) {
    tally(stream).published = number;
  }

  public synchronized void confirmed(int stream, int number) {
    tally(stream).confirmed.set(number);
  }

  /**
   * Takes one delivery.
   *
   * @param mayRepeat whether it is flagged as redelivered, by a queue whose consumers were
   *     disturbed
   */
  public synchronized void delivered(byte[] body, boolean mayRepeat) {
    ByteBuffer in = ByteBuffer.wrap(Arrays.copyOf(body, 2 * Integer.BYTES));
    int stream = in.getInt();
    int number = in.getInt();
    Tally tally = tally(stream);
    if (number < 1 || number > tally.published || !Arrays.equals(body, body(stream, number))) {
      unexpected++;
      return;
    }
    if (!mayRepeat && tally.delivered.get(number)) {
      duplicated++;
    } else if (!mayRepeat && number < tally.highestDelivered) {
      reordered++;
    }
    tally.delivered.set(number);
    tally.highestDelivered = Math.max(tally.highestDelivered, number);
  }

  public synchronized long confirmedCount() {
    return streams.values().stream().mapToLong(tally -> tally.confirmed.cardinality()).sum();
  }

  public synchronized Faults faults() {
    long lost = 0;
    for (Tally tally : streams.values()) {
      BitSet missing = (BitSet) tally.confirmed.clone();
      missing.andNot(tally.delivered);
      lost += missing.cardinality();
    }
    return new Faults(lost, duplicated, reordered, unexpected);
  }

  private Tally tally(int stream) {
    return streams.computeIfAbsent(stream, id -> new Tally());
  }
}
