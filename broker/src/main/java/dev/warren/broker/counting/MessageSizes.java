package dev.warren.broker.counting;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;

/** A histogram of the sizes of published bodies, with RabbitMQ's buckets. Any thread may use it. */
public final class MessageSizes {
  private static final long[] BOUNDS = {
    100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 50_000_000, 100_000_000
  };

  /** One thread's sizes that are not in the histogram yet. */
  static final class Batch {
    private final int[] buckets = new int[BOUNDS.length + 1];
    private long bytes;
    private boolean used;

    void add(long size) {
      int bucket = 0;
      while (bucket < BOUNDS.length && size > BOUNDS[bucket]) {
        bucket++;
      }
      buckets[bucket]++;
      bytes += size;
      used = true;
    }
  }

  private final LongAdder[] buckets =
      Stream.generate(LongAdder::new).limit(BOUNDS.length + 1).toArray(LongAdder[]::new);
  private final LongAdder bytes = new LongAdder();

  /** Adds a batch, and empties it. */
  void take(Batch batch) {
    if (!batch.used) {
      return;
    }
    for (int i = 0; i < buckets.length; i++) {
      if (batch.buckets[i] > 0) {
        buckets[i].add(batch.buckets[i]);
        batch.buckets[i] = 0;
      }
    }
    bytes.add(batch.bytes);
    batch.bytes = 0;
    batch.used = false;
  }

  /** The upper bounds of all buckets but the last, which has none. */
  public List<Long> bounds() {
    return Arrays.stream(BOUNDS).boxed().toList();
  }

  public List<Long> buckets() {
    return Stream.of(buckets).map(LongAdder::sum).toList();
  }

  public long totalBytes() {
    return bytes.sum();
  }
}
