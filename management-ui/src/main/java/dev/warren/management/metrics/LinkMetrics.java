package dev.warren.management.metrics;

import dev.warren.federation.link.LinkStatus;
import dev.warren.federation.link.LinkStatus.State;
import dev.warren.federation.mesh.Mesh;
import dev.warren.federation.mesh.ParkedEvents;
import dev.warren.federation.mesh.PeerReport;
import dev.warren.management.metrics.MetricFamilies.Series;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.ArrayList;
import java.util.List;

/**
 * Adds the metrics of the links that run on this node. They are few, so each has its series in
 * every scrape.
 */
final class LinkMetrics {
  private LinkMetrics() {}

  static void add(MetricFamilies out, List<LinkStatus> links) {
    out.of(links.stream().map(LinkMetrics::series).toList())
        .flag("warren_link_up", "1 while it runs", link -> link.state() == State.RUNNING)
        .flag(
            "warren_link_failing",
            "1 while it retries, is blocked or is stalled",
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
            "Unroutable or refused messages parked",
            link -> (double) link.parked());
  }

  /** Adds the metrics of the mesh peers whose connections end on this node. */
  static void addMesh(MetricFamilies out, Mesh mesh) {
    List<Series<ParkedEvents>> parked = new ArrayList<>();
    List<Series<PeerReport.Link>> linked = new ArrayList<>();
    for (PeerReport peer : mesh.reportHere()) {
      PeerReport.Link link = peer.link();
      if (link != null) {
        linked.add(new Series<>(Labels.of("vhost", peer.vhost(), "site", peer.site()), link));
        parked.add(series(peer, "here", link.parkedHere()));
        parked.add(series(peer, "peer", link.parkedThere()));
      }
    }
    out.of(linked)
        .gauge(
            "warren_mesh_contract_differences",
            "Contracts that the two sites do not have alike",
            link -> link.contracts().size());
    out.of(parked)
        .gauge(
            "warren_mesh_parked_events",
            "Events that crossed, broke a contract and are still parked",
            each -> (double) each.count());
  }

  private static Series<ParkedEvents> series(PeerReport peer, String at, ParkedEvents parked) {
    return new Series<>(Labels.of("vhost", peer.vhost(), "site", peer.site(), "at", at), parked);
  }

  private static Series<LinkStatus> series(LinkStatus link) {
    return new Series<>(
        Labels.of("kind", link.id().kind(), "vhost", link.id().vhost(), "link", link.id().name()),
        link);
  }
}
