package dev.warren.management.metrics;

import dev.warren.broker.standby.KeptDefinitions;
import dev.warren.broker.standby.KeptMessages;
import dev.warren.broker.standby.Progress;
import dev.warren.broker.standby.StandbyStatus;
import dev.warren.broker.topology.Topology;
import io.prometheus.metrics.model.snapshots.Labels;

/** Adds a site's role and how far its standbys are. A site that has never had one adds nothing. */
final class StandbyMetrics {
  private StandbyMetrics() {}

  static void add(MetricFamilies out, StandbyStatus status, Topology topology) {
    if (status.role().revision() == 0) {
      return;
    }
    out.ofOne(status.role())
        .gauge(
            "warren_site_primary",
            "1 if this site serves clients, 0 if it stands by",
            role -> role.serves() ? 1 : 0)
        .gauge(
            "warren_site_kept_definitions",
            "Declarations that only this former primary had",
            role -> (double) KeptDefinitions.countIn(topology))
        .gauge(
            "warren_site_kept_queues",
            "Queues of messages that only this site may have",
            role -> (double) KeptMessages.queuesIn(topology));
    out.of(
            status.standbys().stream()
                .map(each -> new MetricFamilies.Series<>(Labels.of("standby", each.name()), each))
                .toList())
        .gauge(
            "warren_standby_following",
            "1 if it follows, 0 if it is copying or down",
            each -> each.state() == Progress.State.FOLLOWING ? 1 : 0)
        .gauge(
            "warren_standby_lag_seconds",
            "The age of the last moment up to which it has everything",
            each -> each.lagMs() / 1e3);
  }
}
