package dev.warren.management.metrics;

import dev.warren.broker.Broker;
import dev.warren.broker.counting.ConsumerTimeouts;
import dev.warren.broker.counting.Counters;
import dev.warren.broker.counting.LoginCounts;
import dev.warren.broker.monitoring.Monitoring;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.report.ConnectionReport;
import dev.warren.broker.report.MemoryReport;
import dev.warren.broker.report.NodeReport;
import dev.warren.broker.report.ProcessReport;
import dev.warren.broker.session.Services;
import dev.warren.management.http.ManagementOptions;
import dev.warren.management.metrics.MetricFamilies.Series;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.report.Count;
import dev.warren.queues.report.QueueDepth;
import dev.warren.queues.report.Throughput;
import io.prometheus.metrics.model.snapshots.Labels;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Adds the node-wide metrics, which are the same in aggregated and per-object scrapes. */
final class NodeMetrics {
  private static final List<DropReason> DEAD_LETTER_REASONS =
      List.of(
          DropReason.EXPIRED, DropReason.MAXLEN, DropReason.REJECTED, DropReason.DELIVERY_LIMIT);

  private final Broker broker;
  private final MetricFamilies out;

  NodeMetrics(Broker broker, MetricFamilies out) {
    this.broker = broker;
    this.out = out;
  }

  /** Every scrape has these, and dashboards join the other series to them. */
  void addIdentity(ManagementOptions options, Scrape.View view) {
    out.info(
        "rabbitmq_identity",
        "The node and its cluster",
        List.of(
            Labels.of(
                "rabbitmq_node",
                broker.nodes().self(),
                "rabbitmq_endpoint",
                view.wireName(),
                "rabbitmq_cluster",
                options.clusterName(broker.topology()))));
    out.info(
        "rabbitmq_build",
        "Warren's version, and that of the RabbitMQ it stands in for",
        List.of(
            Labels.of(
                "rabbitmq_version",
                Monitoring.RABBITMQ_VERSION,
                "warren_version",
                options.version())));
  }

  void addMemory(MemoryReport memory) {
    out.ofOne(memory)
        .gauge("rabbitmq_memory_other_erlang_process_bytes", "Heap in use", MemoryReport::heap)
        .gauge(
            "rabbitmq_memory_binary_heap_bytes", "Buffers outside the heap", MemoryReport::buffers)
        .gauge("rabbitmq_memory_code_module_bytes", "Classes and compiled code", MemoryReport::code)
        .gauge(
            "rabbitmq_memory_runtime_allocated_unused_bytes",
            "Taken by the JVM, and not in use",
            MemoryReport::unused)
        .gauge(
            "rabbitmq_memory_runtime_reserved_unallocated_bytes",
            "Resident beyond all that",
            MemoryReport::other);
  }

  void add(NodeReport report) {
    process(Objects.requireNonNull(report.process()));
    objects(report);
    clients(report);
    traffic();
    losses();
    encryption();
    consumerTimeouts();
    cluster(report.mirrors());
  }

  static ToDoubleFunction<Throughput> total(Count... counts) {
    return throughput -> {
      long sum = 0;
      for (Count count : counts) {
        sum += throughput.total(count);
      }
      return sum;
    };
  }

  private void process(ProcessReport process) {
    out.ofOne(process)
        .gauge(
            "rabbitmq_erlang_uptime_seconds",
            "Time since the node started",
            v -> v.uptimeMs() / 1e3)
        .gauge(
            "rabbitmq_process_resident_memory_bytes",
            "Heap and buffers in use",
            ProcessReport::memoryUsed)
        .gauge(
            "rabbitmq_resident_memory_limit_bytes",
            "The most that they can reach without the memory alarm",
            ProcessReport::memoryLimit)
        .gauge(
            "warren_memory_alarm_ratio",
            "Memory in use over the nearest limit; the alarm is raised above 1",
            v -> broker.services().alarms().memoryRatio())
        .gauge("rabbitmq_disk_space_available_bytes", "Free disk", ProcessReport::diskFree)
        .gauge(
            "rabbitmq_disk_space_available_limit_bytes",
            "Where the disk alarm begins",
            ProcessReport::diskFreeLimit)
        .gauge("rabbitmq_process_open_fds", "Open files and sockets", ProcessReport::openFiles)
        .gauge(
            "rabbitmq_process_max_fds",
            "The limit on open files and sockets",
            ProcessReport::mostOpenFiles)
        .flag(
            "rabbitmq_alarms_memory_used_watermark",
            "Whether memory is low",
            ProcessReport::memoryAlarm)
        .flag(
            "rabbitmq_alarms_free_disk_space_watermark",
            "Whether disk is low",
            ProcessReport::diskAlarm)
        .counter("rabbitmq_io_sync_ops", "Syncs of journals", v -> v.syncs().count())
        .counter(
            "rabbitmq_io_sync_time_seconds",
            "Time spent in them",
            v -> v.syncs().totalNanos() / 1e9);
    out.histogram(
        "warren_sync_duration_seconds", "Time to force a journal to the disk", process.syncs());
    out.histogram(
        "warren_commit_duration_seconds",
        "Time for a majority to sync a batch that this node proposed",
        process.commits());
    List<Series<Instant>> expiries = new ArrayList<>();
    for (ProcessReport.Listener listener : process.listeners()) {
      Instant expiry = broker.monitoring().certificateExpiry(listener);
      if (expiry != null) {
        expiries.add(
            new Series<>(Labels.of("listener", listener.host() + ":" + listener.port()), expiry));
      }
    }
    out.of(expiries)
        .gauge(
            "warren_certificate_expiry_timestamp_seconds",
            "When a listener's certificate expires",
            Instant::getEpochSecond);
  }

  private void objects(NodeReport report) {
    out.ofOne(report)
        .flag(
            "warren_queue_figures_partial",
            "Whether queues here do not answer, so that their series and the sums are left out",
            NodeReport::lacksQueues);
    out.of(ObjectMetrics.wholeDepth(report))
        .gauge("rabbitmq_queues", "Queues that this node leads", QueueDepth::queues)
        .gauge("rabbitmq_consumers", "Consumers of those queues", QueueDepth::consumers)
        .gauge(
            "warren_messages_parked",
            "Messages in the amq.parked queues among them",
            QueueDepth::parked);
    out.ofOne(report.throughput())
        .gauge("rabbitmq_connections", "Open connections", Throughput::connections)
        .gauge("rabbitmq_channels", "Open channels", Throughput::channels)
        .counter(
            "rabbitmq_connections_opened", "Connections opened", total(Count.CONNECTION_CREATED))
        .counter(
            "rabbitmq_connections_closed", "Connections closed", total(Count.CONNECTION_CLOSED))
        .counter("rabbitmq_channels_opened", "Channels opened", total(Count.CHANNEL_CREATED))
        .counter("rabbitmq_channels_closed", "Channels closed", total(Count.CHANNEL_CLOSED))
        .counter(
            "rabbitmq_queues_declared",
            "Declarations of queues, new or not",
            total(Count.QUEUE_DECLARED))
        .counter("rabbitmq_queues_created", "Queues created", total(Count.QUEUE_CREATED))
        .counter("rabbitmq_queues_deleted", "Queues deleted", total(Count.QUEUE_DELETED));
    Counters counters = broker.services().counters();
    out.of(byProtocol(counters.logins(false), counters.logins(true)))
        .counter("rabbitmq_auth_attempts", "Logins tried", c -> c.accepted() + c.refused())
        .counter("rabbitmq_auth_attempts_succeeded", "Logins accepted", LoginCounts::accepted)
        .counter("rabbitmq_auth_attempts_failed", "Logins refused", LoginCounts::refused);
  }

  private void clients(NodeReport report) {
    if (!report.lacksConnections()) {
      out.of(byProtocol(channelsOf(report, false), channelsOf(report, true)))
          .gauge(
              "rabbitmq_global_publishers",
              "Open channels that have published",
              channels ->
                  channels.stream()
                      .filter(channel -> channel.throughput().total(Count.PUBLISH) > 0)
                      .count())
          .gauge(
              "rabbitmq_global_consumers",
              "Consumers on this node's connections",
              channels -> channels.stream().mapToInt(channel -> channel.consumers().size()).sum());
      out.ofOne(report.connections().stream().flatMap(each -> each.sessions().stream()).toList())
          .gauge("warren_amqp10_sessions", "Open sessions of AMQP 1.0", List::size)
          .gauge(
              "warren_amqp10_incoming_links",
              "Their links on which clients send",
              sessions -> sessions.stream().mapToInt(each -> each.incomingLinks().size()).sum())
          .gauge(
              "warren_amqp10_outgoing_links",
              "Their links on which clients receive",
              sessions -> sessions.stream().mapToInt(each -> each.outgoingLinks().size()).sum());
    }
    Counters counters = broker.services().counters();
    out.histogram(
        "rabbitmq_message_size_bytes",
        "Sizes of published bodies",
        byProtocol(counters.sizes(false), counters.sizes(true)));
  }

  private static List<ConnectionReport.ChannelReport> channelsOf(
      NodeReport report, boolean amqp10) {
    return report.connections().stream()
        .filter(each -> each.info().speaksAmqp10() == amqp10)
        .flatMap(each -> each.channels().stream())
        .toList();
  }

  private static <T> List<Series<T>> byProtocol(T amqp091, T amqp10) {
    return List.of(
        new Series<>(Labels.of("protocol", "amqp091"), amqp091),
        new Series<>(Labels.of("protocol", "amqp10"), amqp10));
  }

  private void traffic() {
    Counters counters = broker.services().counters();
    long nowMs = broker.services().clock().millis();

    String name = "rabbitmq_global_messages_";
    out.of(byProtocol(counters.amqp091().read(nowMs), counters.amqp10().read(nowMs)))
        .counter(name + "received", "Publishes", total(Count.PUBLISH))
        .counter(
            name + "received_confirm",
            "Publishes that asked for a confirm",
            total(Count.PUBLISH_TO_CONFIRM))
        .counter(name + "routed", "Queues that publishes were routed to", total(Count.ROUTED))
        .counter(name + "confirmed", "Publishes confirmed", total(Count.CONFIRM))
        .counter(
            name + "unroutable_dropped",
            "Publishes that reached no queue",
            total(Count.DROP_UNROUTABLE))
        .counter(
            name + "unroutable_returned",
            "Mandatory publishes that reached no queue",
            total(Count.RETURN_UNROUTABLE))
        .counter(
            name + "delivered",
            "Deliveries of all kinds",
            total(Count.DELIVER, Count.DELIVER_NO_ACK, Count.GET, Count.GET_NO_ACK))
        .counter(
            name + "delivered_consume_manual_ack",
            "Deliveries to consumers that acknowledge",
            total(Count.DELIVER))
        .counter(
            name + "delivered_consume_auto_ack",
            "Deliveries to consumers that do not",
            total(Count.DELIVER_NO_ACK))
        .counter(name + "delivered_get_manual_ack", "Gets to be acknowledged", total(Count.GET))
        .counter(
            name + "delivered_get_auto_ack", "Gets not to be acknowledged", total(Count.GET_NO_ACK))
        .counter(name + "get_empty", "Gets that found nothing", total(Count.GET_EMPTY))
        .counter(name + "redelivered", "Deliveries flagged as redelivered", total(Count.REDELIVER))
        .counter(name + "acknowledged", "Deliveries acknowledged", total(Count.ACK));
  }

  private void encryption() {
    out.ofOne(broker)
        .flag(
            "warren_storage_encrypted",
            "Whether all of this node's data is encrypted",
            node -> node.isEncrypted() && node.unencryptedFiles() == 0)
        .gauge(
            "warren_storage_files_to_encrypt",
            "Files from before encryption was turned on",
            Broker::unencryptedFiles);
  }

  private void consumerTimeouts() {
    ConsumerTimeouts timeouts = broker.services().consumerTimeouts();
    out.ofOne(timeouts)
        .counter(
            "warren_consumer_timeouts",
            "Channels closed for holding a delivery too long",
            ConsumerTimeouts::total);
    List<Series<Long>> counts = new ArrayList<>();
    timeouts
        .bySource()
        .forEach(
            (source, count) ->
                counts.add(
                    new Series<>(
                        Labels.of(
                            "vhost",
                            source.vhost(),
                            "queue",
                            source.queue(),
                            "connection",
                            source.connection()),
                        count)));
    out.of(counts)
        .counter(
            "warren_queue_consumer_timeouts",
            "The same, by queue and connection",
            Long::doubleValue);
  }

  private void losses() {
    Services services = broker.services();
    out.of(
            Stream.of(DropReason.values())
                .map(reason -> new Series<>(Labels.of("reason", reason.wireName()), reason))
                .toList())
        .counter(
            "warren_messages_dropped",
            "Messages that no consumer got, and that were not sent on or parked",
            services.drops()::get);
    for (DropReason reason : DEAD_LETTER_REASONS) {
      out.ofOne(reason, "dead_letter_strategy", "at_least_once")
          .counter(
              "rabbitmq_global_messages_dead_lettered_" + reason.wireName(),
              "Dead letters sent on or parked",
              services.counters().deadLetters()::get);
    }
  }

  private void cluster(List<Nodes.Mirrors> led) {
    Services services = broker.services();
    out.ofOne(broker.nodes())
        .gauge("warren_cluster_nodes", "Members of the cluster", nodes -> nodes.all().size())
        .gauge(
            "rabbitmq_unreachable_cluster_peers_count",
            "Members that this node cannot reach",
            nodes -> nodes.all().stream().filter(node -> !node.running()).count())
        .flag(
            "warren_cluster_majority",
            "Whether this node is part of a majority",
            Nodes::hasMajority)
        .flag("warren_node_drained", "Whether this node is drained", Nodes::isDraining)
        .flag(
            "warren_publishers_blocked",
            "Whether this node blocks publishers, for whatever reason",
            nodes ->
                services.alarms().reason() != null || services.runtime().blockReason() != null);
    List<Series<Nodes.Copy>> copies = new ArrayList<>();
    for (Nodes.Mirrors mirrors : led) {
      mirrors
          .copies()
          .forEach(
              copy ->
                  copies.add(
                      new Series<>(
                          Labels.of("shard", mirrors.shard(), "replica", copy.node()), copy)));
    }
    out.of(copies)
        .gauge(
            "warren_replica_lag_entries",
            "Committed batches that a copy of a shard led here lacks",
            Nodes.Copy::lagEntries)
        .flag(
            "warren_replica_online",
            "Whether that copy counts towards the majority",
            Nodes.Copy::online);
  }
}
