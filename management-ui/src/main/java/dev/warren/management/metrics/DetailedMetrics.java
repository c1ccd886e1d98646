package dev.warren.management.metrics;

import dev.warren.broker.Broker;
import dev.warren.broker.report.NodeReport;
import dev.warren.broker.report.ReportRequest;
import dev.warren.broker.report.ReportRequest.Part;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.management.metrics.MetricFamilies.Series;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Adds the families that a scrape of {@code /metrics/detailed} names, and gathers no others. */
final class DetailedMetrics {
  private static final String PREFIX = "rabbitmq_";

  /**
   * One value of the query's {@code family}.
   *
   * @param metrics without their prefix and {@code _total}; {@code queue} stands for {@code
   *     queue_info}
   */
  private record Family(String name, Part part, String metrics) {}

  private static final List<Family> FAMILIES =
      List.of(
          new Family(
              "connection_churn_metrics",
              Part.VITALS,
              "connections_opened connections_closed channels_opened channels_closed queues_declared queues_created queues_deleted"),
          new Family(
              "node_coarse_metrics",
              Part.VITALS,
              "process_open_fds process_resident_memory_bytes disk_space_available_bytes"),
          new Family(
              "node_metrics",
              Part.VITALS,
              "process_max_fds resident_memory_limit_bytes disk_space_available_limit_bytes erlang_uptime_seconds"),
          new Family("node_persister_metrics", Part.VITALS, "io_sync_ops io_sync_time_seconds"),
          new Family(
              "auth_attempt_metrics",
              Part.VITALS,
              "auth_attempts auth_attempts_succeeded auth_attempts_failed"),
          new Family(
              "queue_coarse_metrics",
              Part.QUEUES,
              "queue queue_messages queue_messages_ready queue_messages_unacked"),
          new Family("queue_consumer_count", Part.QUEUES, "queue queue_consumers"),
          new Family(
              "queue_metrics",
              Part.QUEUES,
              "queue queue_consumers queue_consumer_capacity queue_consumer_utilisation queue_process_memory_bytes queue_messages_bytes queue_messages_ready_bytes queue_messages_unacked_bytes queue_head_message_timestamp"),
          new Family("queue_delivery_metrics", Part.QUEUES, deliveries("queue")),
          new Family("queue_exchange_metrics", Part.QUEUES, "queue_exchange_messages_published"),
          new Family("channel_queue_exchange_metrics", Part.QUEUES, "queue_messages_published"),
          new Family("stream_consumer_metrics", Part.QUEUES, "stream_consumer_max_offset_lag"),
          new Family("exchange_metrics", Part.EXCHANGES, publishes("exchange")),
          new Family(
              "connection_coarse_metrics",
              Part.CONNECTIONS,
              "connection_incoming_bytes connection_outgoing_bytes"),
          new Family("connection_metrics", Part.CONNECTIONS, "connection_channels"),
          new Family(
              "channel_metrics",
              Part.CONNECTIONS,
              "channel_consumers channel_messages_unacked channel_messages_unconfirmed channel_messages_uncommitted channel_acks_uncommitted channel_prefetch consumer_prefetch"),
          new Family(
              "channel_exchange_metrics",
              Part.CONNECTIONS,
              publishes("channel") + " channel_messages_confirmed"),
          new Family("channel_queue_metrics", Part.CONNECTIONS, deliveries("channel")));

  private DetailedMetrics() {}

  private static String deliveries(String kind) {
    return "@_get @_get_ack @_get_empty @_messages_delivered @_messages_delivered_ack @_messages_redelivered @_messages_acked"
        .replace("@", kind);
  }

  private static String publishes(String kind) {
    return "@_messages_published @_messages_unroutable_returned @_messages_unroutable_dropped"
        .replace("@", kind);
  }

  static void add(MetricFamilies out, Broker broker, Scrape scrape) {
    List<Family> asked =
        FAMILIES.stream().filter(family -> scrape.families().contains(family.name)).toList();
    Map<String, String> names = new HashMap<>();
    for (Family family : asked) {
      for (String metric : family.metrics.split(" ", -1)) {
        names.put(PREFIX + metric, PREFIX + "detailed_" + metric);
      }
    }
    Part[] parts = asked.stream().map(Family::part).distinct().toArray(Part[]::new);
    if (List.of(parts).contains(Part.VITALS)) {
      // The node's own figures are the same whatever virtual hosts are asked about.
      new NodeMetrics(broker, out.only(names))
          .add(broker.monitoring().askThisNode(ReportRequest.about(Part.VITALS)).join());
    }
    NodeReport report =
        broker.monitoring().askThisNode(ReportRequest.about(parts).in(scrape.vhosts())).join();
    new ObjectMetrics(out.only(names))
        .addEach(report, broker.topology(), broker.services().clock().millis());
    topology(out, broker.topology(), scrape);
  }

  /** These describe the whole cluster, so every node gives the same. */
  private static void topology(MetricFamilies out, Topology topology, Scrape scrape) {
    ReportRequest covered = ReportRequest.about().in(scrape.vhosts());
    List<VirtualHost> vhosts =
        topology.vhosts().stream().filter(vhost -> covered.covers(vhost.name())).toList();
    if (scrape.families().contains("vhost_status")) {
      out.of(
              vhosts.stream()
                  .map(vhost -> new Series<>(Labels.of("vhost", vhost.name()), vhost))
                  .toList())
          .gauge(
              "rabbitmq_cluster_vhost_status",
              "1 for each virtual host, since it runs wherever a node does",
              vhost -> 1);
    }
    if (scrape.families().contains("exchange_names")) {
      out.of(exchanges(vhosts))
          .gauge("rabbitmq_cluster_exchange_name", "1 for each exchange", exchange -> 1);
    }
    if (scrape.families().contains("exchange_bindings")) {
      out.of(exchanges(vhosts))
          .gauge(
              "rabbitmq_cluster_exchange_bindings",
              "Bindings from an exchange",
              exchange -> exchange.bindings().size());
    }
  }

  private static List<Series<Exchange>> exchanges(List<VirtualHost> vhosts) {
    return vhosts.stream()
        .flatMap(vhost -> vhost.exchanges().stream())
        .filter(exchange -> !exchange.name().isEmpty())
        .map(
            exchange ->
                new Series<>(
                    Labels.of(
                        "vhost",
                        exchange.definition().vhost(),
                        "exchange",
                        exchange.name(),
                        "type",
                        exchange.definition().type()),
                    exchange))
        .toList();
  }
}
