package dev.warren.management.metrics;

import dev.warren.federation.link.LinkStatus;
import dev.warren.federation.link.LinkStatus.State;
import dev.warren.management.metrics.Families.Series;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.List;

/** The links that run on this node. They are few, so each has its series in every scrape. */
final class LinkMetrics {
  private LinkMetrics() {}

  static void add(Families out, List<LinkStatus> links) {
    out.of(links.stream().map(LinkMetrics::series).toList())
        .flag("warren_link_up", "1 while it runs", link -> link.state() == State.RUNNING)
        .flag(
            "warren_link_failing",
            "1 while it retries or is blocked",
            link -> link.state().isFailing())
        .flag("warren_link_paused", "1 while it is paused", link -> link.state() == State.PAUSED)
        .gauge(
            "warren_link_backlog_messages",
            "Messages that wait for it",
            link -> (double) link.backlog())
        .gauge("warren_link_lag_seconds", "How far behind it is", link -> link.lagMs() / 1e3)
        .counter(
            "warren_link_messages_forwarded",
            "Messages passed on",
            link -> (double) link.forwarded())
        .counter(
            "warren_link_messages_skipped",
            "Messages not passed on",
            link -> (double) link.skipped())
        .counter(
            "warren_link_messages_parked",
            "Unroutable messages parked",
            link -> (double) link.parked());
  }

  private static Series<LinkStatus> series(LinkStatus link) {
    return new Series<>(
        Labels.of("kind", link.id().kind(), "vhost", link.id().vhost(), "link", link.id().name()),
        link);
  }
}
