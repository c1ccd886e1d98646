package dev.warren.management.live;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.warren.broker.monitoring.Monitoring;
import dev.warren.queues.report.QueueDepth;
import dev.warren.queues.report.Throughput;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * Says how the figures of queues or exchanges change, from what earlier requests to this node saw.
 * So none is sampled unless somebody watches it. Any thread may use it.
 */
final class Trends<K> {
  private static final int MAX_WATCHED = 20_000;

  record Reading(long timeMs, QueueDepth depth, Throughput throughput) {}

  /** Two readings of one object. */
  record Span(Reading older, Reading newer) {
    /** Keeps a reading of some seconds ago, however often it is asked. */
    private Span then(Span next) {
      return next.newer.timeMs - newer.timeMs < Monitoring.SAMPLE_INTERVAL_MS
          ? this
          : new Span(newer, next.newer);
    }

    void putLengths(ObjectNode json, boolean withSamples) {
      StatsHistory.LENGTHS.forEach(
          (name, length) -> {
            ToLongFunction<Reading> value = reading -> length.applyAsLong(reading.depth);
            ObjectNode details = json.putObject(name + "_details").put("rate", rate(value));
            if (withSamples) {
              putSamples(details, value);
            }
          });
    }

    /** Adds samples to the object's {@code message_stats}, if it has any. */
    void putCounts(ObjectNode json, List<Stats.Field> fields) {
      for (Stats.Field field : fields) {
        ToLongFunction<Reading> value = reading -> field.total().applyAsLong(reading.throughput);
        // A count that has fallen was reset.
        if (json.path("message_stats").path(field.name() + "_details") instanceof ObjectNode details
            && rate(value) >= 0) {
          putSamples(details, value);
        }
      }
    }

    private double rate(ToLongFunction<Reading> value) {
      return Stats.rounded(
          (value.applyAsLong(newer) - value.applyAsLong(older))
              * 1_000.0
              / (newer.timeMs - older.timeMs));
    }

    private void putSamples(ObjectNode details, ToLongFunction<Reading> value) {
      details
          .put("avg_rate", rate(value))
          .put("avg", (value.applyAsLong(older) + value.applyAsLong(newer)) / 2.0);
      ArrayNode samples = details.putArray("samples");
      for (Reading reading : List.of(newer, older)) {
        samples
            .addObject()
            .put("sample", value.applyAsLong(reading))
            .put("timestamp", reading.timeMs);
      }
    }
  }

  private final Map<K, Span> watched =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumSize(MAX_WATCHED)
          .expireAfterWrite(Duration.ofMinutes(15))
          .<K, Span>build()
          .asMap();

  /** Notes a reading, and returns the span that ends with it. The first reading has none. */
  Optional<Span> observe(K key, Reading now) {
    Reading before = watched.merge(key, new Span(now, now), Span::then).older;
    return before.timeMs < now.timeMs ? Optional.of(new Span(before, now)) : Optional.empty();
  }
}
