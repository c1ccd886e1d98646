package dev.warren.management.metrics;

import dev.warren.broker.topology.ErasureRecord;
import dev.warren.broker.topology.Topology;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Adds the metrics of erasures. Every node of a cluster reports the same. */
final class ErasureMetrics {
  private ErasureMetrics() {}

  static void add(MetricFamilies out, Topology topology, long nowMs) {
    Map<String, List<ErasureRecord>> byVhost =
        topology.erasures().all().stream()
            .filter(record -> !record.erasure().dryRun())
            .collect(Collectors.groupingBy(record -> record.erasure().vhost()));
    out.of(
            byVhost.entrySet().stream()
                .map(
                    each ->
                        new MetricFamilies.Series<>(
                            Labels.of("vhost", each.getKey()), each.getValue()))
                .toList())
        .gauge(
            "warren_erasures_running",
            "Erasures that a node or a site has yet to finish",
            all -> (double) running(all).count())
        .gauge(
            "warren_erasure_oldest_running_seconds",
            "How long the oldest of them has run, or 0",
            all ->
                running(all)
                        .mapToLong(record -> nowMs - record.erasure().cutoffMs())
                        .max()
                        .orElse(0)
                    / 1e3)
        .gauge(
            "warren_erasures_refused",
            "Erasures with a receipt that a mesh peer has refused",
            all ->
                (double)
                    all.stream()
                        .filter(
                            record -> record.parts().stream().anyMatch(ErasureRecord.Part::refused))
                        .count());
  }

  private static Stream<ErasureRecord> running(List<ErasureRecord> all) {
    return all.stream().filter(record -> !record.isDone());
  }
}
