package dev.warren.management.metrics;

import dev.warren.broker.contract.ContractCounts;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.management.metrics.MetricFamilies.Series;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.List;

/**
 * Adds the metrics of this node's contracts. They are few, so each has its series in every scrape.
 */
final class ContractMetrics {
  private ContractMetrics() {}

  static void add(MetricFamilies out, Topology topology) {
    List<Series<ContractCounts>> all =
        topology.vhosts().stream()
            .flatMap(vhost -> vhost.contracts().counts(vhost.name()).stream())
            .map(
                counts ->
                    new Series<>(
                        Labels.of("vhost", counts.vhost(), "contract", counts.name()), counts))
            .toList();
    out.of(all)
        .gauge(
            "warren_contract_version",
            "The number of the version in force",
            counts -> {
              VirtualHost vhost = topology.vhost(counts.vhost());
              return vhost == null ? 0 : (double) vhost.contracts().history(counts.name()).number();
            })
        .counter(
            "warren_contract_messages_checked",
            "Messages held to it",
            counts -> (double) counts.checked())
        .counter(
            "warren_contract_violations",
            "Messages that broke it",
            counts -> (double) counts.violations())
        .gauge(
            "warren_contract_last_violation_timestamp_seconds",
            "When it was last broken, or 0",
            counts -> counts.last() == null ? 0 : counts.last().timeMs() / 1e3);
  }
}
