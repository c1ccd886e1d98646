package dev.warren.broker.monitoring;

import dev.warren.queues.report.VhostReport;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Keeps a day of samples for one node or virtual host. Older ones are thinned out, and one that
 * equals the last is not kept.
 */
final class History {
  static final long INTERVAL_MS = 5_000;

  private static final long MINUTE_MS = 60_000;
  private static final long FINE_MS = 10 * MINUTE_MS;
  private static final long HOUR_MS = 60 * MINUTE_MS;
  static final long DAY_MS = 24 * HOUR_MS;

  private final NavigableMap<Long, VhostReport> samples = new TreeMap<>();
  private long thinnedAtMs;

  void add(long timeMs, VhostReport now) {
    // Anything later was taken before the clock was set back.
    samples.tailMap(timeMs, false).clear();
    VhostReport last = at(timeMs);
    if (!last.depth().equals(now.depth()) || !last.throughput().hasTotalsOf(now.throughput())) {
      samples.put(timeMs, new VhostReport("", now.throughput().withoutRates(), now.depth()));
      if (Math.abs(timeMs - thinnedAtMs) >= MINUTE_MS) {
        thin(timeMs);
      }
    }
  }

  /** Keeps the last sample of each minute, of each ten after an hour, and one before the day. */
  private void thin(long nowMs) {
    thinnedAtMs = nowMs;
    long keptUntilMs = Long.MIN_VALUE;
    var times = samples.headMap(nowMs - FINE_MS, false).descendingKeySet().iterator();
    while (times.hasNext()) {
      long timeMs = times.next();
      long stepMs = nowMs - timeMs > HOUR_MS ? FINE_MS : MINUTE_MS;
      long untilMs = Math.max(nowMs - DAY_MS, timeMs + Math.floorMod(-timeMs, stepMs));
      if (untilMs == keptUntilMs) {
        times.remove();
      }
      keptUntilMs = untilMs;
    }
  }

  VhostReport at(long timeMs) {
    Map.Entry<Long, VhostReport> sample = samples.floorEntry(timeMs);
    return sample == null ? VhostReport.empty("") : sample.getValue();
  }

  int size() {
    return samples.size();
  }
}
