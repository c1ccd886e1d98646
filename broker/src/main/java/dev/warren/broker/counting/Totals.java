package dev.warren.broker.counting;

import dev.warren.queues.report.Count;
import dev.warren.queues.report.Meter;
import dev.warren.queues.report.Throughput;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Counts that many threads add to. Each has a share of its own, so none waits for another. */
public final class Totals {
  /** One thread's meter, which other threads may read. */
  static final class Share {
    private final Meter meter = new Meter(Count.ALL);

    synchronized void add(long[] amounts, long nowMs) {
      meter.add(amounts, nowMs);
    }

    synchronized void add(Count count, long nowMs) {
      meter.add(count, 1, nowMs);
    }

    synchronized Throughput read(long nowMs) {
      return meter.read(nowMs);
    }
  }

  /** Bounds the shares, should threads come and go. */
  private static final int MAX_SHARES = 64;

  private final Map<Long, Share> shares = new ConcurrentHashMap<>(2);

  Share share() {
    return shares.computeIfAbsent(Thread.currentThread().getId() % MAX_SHARES, id -> new Share());
  }

  public void add(Count count, long nowMs) {
    share().add(count, nowMs);
  }

  public Throughput read(long nowMs) {
    return shares.values().stream()
        .map(share -> share.read(nowMs))
        .reduce(Throughput.NONE, Throughput::plus);
  }
}
