package dev.warren.management.metrics;

import dev.warren.queues.trail.TrailUsage;

/** Adds the size of the trail in the shards that this node leads. */
final class TrailMetrics {
  private TrailMetrics() {}

  static void add(MetricFamilies out, TrailUsage held) {
    out.ofOne(held)
        .gauge(
            "warren_trail_entries",
            "Entries in the trail, one for each event and queue",
            usage -> (double) usage.entries())
        .gauge("warren_trail_bytes", "Size of the trail", usage -> (double) usage.bytes())
        .gauge(
            "warren_trail_oldest_timestamp_seconds",
            "When the trail's oldest entry was made, or 0",
            usage -> usage.oldestMs() / 1e3);
  }
}
