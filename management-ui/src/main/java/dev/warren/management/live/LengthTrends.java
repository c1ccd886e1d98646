package dev.warren.management.live;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.warren.broker.monitoring.Monitoring;
import dev.warren.queues.report.QueueDepth;
import java.time.Duration;
import java.util.Map;

/**
 * Says how fast the lengths of queues change, from what earlier requests to this node saw. So no
 * queue is sampled unless somebody watches it. Any thread may use it.
 */
final class LengthTrends {
  private static final int MAX_WATCHED = 20_000;

  private record Reading(long timeMs, QueueDepth depth) {}

  /** A rate is measured from the older reading, so that it covers some seconds if it can. */
  private record Readings(Reading older, Reading newer) {
    Readings then(Readings next) {
      return next.newer.timeMs - newer.timeMs < Monitoring.SAMPLE_INTERVAL_MS
          ? this
          : new Readings(newer, next.newer);
    }
  }

  private final Map<Long, Readings> byQueue =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumSize(MAX_WATCHED)
          .expireAfterWrite(Duration.ofMinutes(15))
          .<Long, Readings>build()
          .asMap();

  /** Notes a queue's lengths, and adds their {@code _details} unless it is the first time. */
  void put(ObjectNode json, long queueId, QueueDepth depth, long nowMs, boolean withSamples) {
    Reading now = new Reading(nowMs, depth);
    Reading before = byQueue.merge(queueId, new Readings(now, now), Readings::then).older;
    if (before.timeMs >= nowMs) {
      return;
    }
    StatsHistory.LENGTHS.forEach(
        (name, length) -> {
          long first = length.applyAsLong(before.depth);
          long last = length.applyAsLong(depth);
          double rate = Stats.rounded((last - first) * 1_000.0 / (nowMs - before.timeMs));
          ObjectNode details = json.putObject(name + "_details").put("rate", rate);
          if (withSamples) {
            var samples =
                details.put("avg_rate", rate).put("avg", (first + last) / 2.0).putArray("samples");
            samples.addObject().put("sample", last).put("timestamp", nowMs);
            samples.addObject().put("sample", first).put("timestamp", before.timeMs);
          }
        });
  }
}
