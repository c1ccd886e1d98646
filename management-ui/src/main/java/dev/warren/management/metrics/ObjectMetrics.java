package dev.warren.management.metrics;

import static dev.warren.management.metrics.NodeMetrics.total;

import dev.warren.broker.report.ConnectionReport;
import dev.warren.broker.report.ConnectionReport.ChannelReport;
import dev.warren.broker.report.NodeReport;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Topology;
import dev.warren.management.metrics.MetricFamilies.Series;
import dev.warren.queues.report.Count;
import dev.warren.queues.report.QueueDepth;
import dev.warren.queues.report.QueueReport;
import dev.warren.queues.report.Throughput;
import io.prometheus.metrics.model.snapshots.Labels;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Adds the metrics of queues, exchanges, connections and channels, per object or added up. */
final class ObjectMetrics {
  private final MetricFamilies out;

  ObjectMetrics(MetricFamilies out) {
    this.out = out;
  }

  /** A sum that lacks queues has no series, since it would read as a backlog that has gone. */
  static List<Series<QueueDepth>> wholeDepth(NodeReport report) {
    return report.lacksQueues() ? List.of() : List.of(new Series<>(Labels.EMPTY, report.depth()));
  }

  /** Counters include objects that have gone, so that they never fall. */
  void addSums(NodeReport report) {
    depths(out.of(wholeDepth(report)));
    out.ofOne(report.throughput())
        .counter(
            "rabbitmq_queue_messages_published", "Messages put into queues", total(Count.ROUTED));
    counts("rabbitmq_queue", out.ofOne(report.throughput()));
    exchanges(out.ofOne(report.throughput()));
    bytes(out.ofOne(report.throughput()));
    channelCounts(out.ofOne(report.throughput()));
    if (!report.lacksConnections()) {
      channels(
          out.ofOne(
              report.connections().stream().flatMap(each -> each.channels().stream()).toList()));
    }
  }

  void addEach(NodeReport report, Topology topology, long nowMs) {
    queues(report.queues(), topology, nowMs);
    exchanges(
        out.of(
            report.exchanges().stream()
                .map(
                    each ->
                        new Series<>(
                            Labels.of("vhost", each.vhost(), "exchange", each.name()),
                            each.throughput()))
                .toList()));
    List<Series<ConnectionReport>> connections = new ArrayList<>();
    List<Series<ChannelReport>> channels = new ArrayList<>();
    for (ConnectionReport connection : distinct(report.connections())) {
      String name = connection.info().name();
      // RabbitMQ calls this label "channel" for a connection too.
      connections.add(new Series<>(Labels.of("channel", name), connection));
      for (ChannelReport channel : connection.channels()) {
        channels.add(
            new Series<>(
                Labels.of(
                    "channel", name + " (" + channel.number() + ")", "vhost", connection.vhost()),
                channel));
      }
    }
    MetricFamilies.Group<ConnectionReport> byConnection = out.of(connections);
    bytes(byConnection.map(ConnectionReport::throughput));
    byConnection.gauge(
        "rabbitmq_connection_channels", "Open channels", each -> each.channels().size());
    MetricFamilies.Group<ChannelReport> byChannel = out.of(channels);
    channelCounts(byChannel.map(ChannelReport::throughput));
    channels(byChannel.map(List::of));
  }

  /** A client may have come back from the same port before its old connection is gone. */
  private static Collection<ConnectionReport> distinct(List<ConnectionReport> connections) {
    return connections.stream()
        .collect(
            Collectors.toMap(
                each -> each.info().name(),
                each -> each,
                (a, b) -> a.connectedAtMs() > b.connectedAtMs() ? a : b))
        .values();
  }

  private void queues(List<QueueReport> reports, Topology topology, long nowMs) {
    Map<Labels, QueueReport> byName = new HashMap<>();
    Set<Labels> infos = new HashSet<>();
    for (QueueReport report : reports) {
      Queue queue = topology.queue(report.id());
      if (queue != null) {
        Labels labels = Labels.of("vhost", queue.definition().vhost(), "queue", queue.name());
        byName.merge(labels, report, QueueReport::plus);
        infos.add(
            labels.merge(
                Labels.of(
                    "membership",
                    "leader",
                    "queue_type",
                    "rabbit_" + queue.definition().type().wireName() + "_queue")));
      }
    }
    List<Series<QueueReport>> queues =
        byName.entrySet().stream()
            .map(each -> new Series<>(each.getKey(), each.getValue()))
            .toList();
    out.info("rabbitmq_queue", "A queue that this node leads", List.copyOf(infos));
    MetricFamilies.Group<QueueReport> all = out.of(queues);
    depths(all.map(QueueReport::depth));
    MetricFamilies.Group<Throughput> flows = all.map(QueueReport::throughput);
    flows
        .counter(
            "rabbitmq_queue_messages_published", "Messages put into queues", total(Count.PUBLISH))
        .counter(
            "rabbitmq_queue_exchange_messages_published",
            "The same, under its other name",
            total(Count.PUBLISH));
    counts("rabbitmq_queue", flows);
    all.map(queue -> Optional.ofNullable(queue.oldest()))
        .gauge(
            "warren_queue_head_message_age_seconds",
            "Age of the oldest message, ready or not",
            oldest ->
                oldest.map(found -> Math.max(0, nowMs - found.publishedMs()) / 1e3).orElse(0.0));
    all.gauge(
            "rabbitmq_queue_consumer_capacity",
            "The share of time in which consumers had room",
            QueueReport::consumerCapacity)
        .gauge(
            "rabbitmq_queue_consumer_utilisation",
            "The same, under its older name",
            QueueReport::consumerCapacity)
        .gauge(
            "rabbitmq_queue_process_memory_bytes",
            "Heap that the queue's index takes",
            QueueReport::indexBytes);
    List<Series<Long>> stamps = new ArrayList<>();
    byName.forEach(
        (labels, queue) ->
            Optional.ofNullable(queue.oldest())
                .map(QueueReport.Oldest::timestamp)
                .ifPresent(stamp -> stamps.add(new Series<>(labels, stamp))));
    out.of(stamps)
        .gauge(
            "rabbitmq_queue_head_message_timestamp", "Its timestamp property", Long::doubleValue);
    all.gauge(
        "warren_queue_messages_reserved",
        "Messages kept for links that are away",
        queue -> (double) queue.reserved());
    all.map(queue -> Optional.ofNullable(queue.waiting()))
        .gauge(
            "warren_queue_failing_message_failures",
            "Failed deliveries of a message that keeps failing, or 0",
            waiting ->
                waiting
                    .filter(found -> found.reason() == QueueReport.Cause.FAILING)
                    .map(QueueReport.Waiting::failures)
                    .orElse(0))
        .flag(
            "warren_queue_held_up",
            "Whether messages wait behind one that is failing, or that a link cannot pass on",
            waiting -> waiting.filter(QueueReport.Waiting::inOrder).isPresent());
    lags(queues);
  }

  private void lags(List<Series<QueueReport>> queues) {
    out.of(queues.stream().filter(queue -> !queue.subject().lags().isEmpty()).toList())
        .gauge(
            "rabbitmq_stream_consumer_max_offset_lag",
            "The largest lag of a stream's named consumers",
            queue ->
                queue.lags().stream().mapToDouble(QueueReport.Lag::offsets).max().orElseThrow());
    // Names that are not UTF-8 can read alike, and a scrape must have no series twice.
    Map<Labels, QueueReport.Lag> lags = new HashMap<>();
    for (Series<QueueReport> queue : queues) {
      for (QueueReport.Lag lag : queue.subject().lags()) {
        lags.merge(
            queue.labels().add("consumer", lag.consumer()),
            lag,
            (a, b) ->
                new QueueReport.Lag(
                    a.consumer(), Math.max(a.offsets(), b.offsets()), a.missed() + b.missed()));
      }
    }
    out.of(lags.entrySet().stream().map(lag -> new Series<>(lag.getKey(), lag.getValue())).toList())
        .gauge(
            "warren_stream_consumer_lag",
            "Offsets that a named consumer has still to pass",
            lag -> (double) lag.offsets())
        .counter(
            "warren_stream_consumer_missed_records",
            "Records that retention removed before a named consumer read them",
            lag -> (double) lag.missed());
  }

  private static void depths(MetricFamilies.Group<QueueDepth> group) {
    group
        .gauge("rabbitmq_queue_messages", "Messages, ready or unacknowledged", QueueDepth::messages)
        .gauge("rabbitmq_queue_messages_ready", "Messages ready", QueueDepth::ready)
        .gauge("rabbitmq_queue_messages_unacked", "Messages unacknowledged", QueueDepth::unacked)
        .gauge("rabbitmq_queue_messages_bytes", "Size of all bodies", QueueDepth::bytes)
        .gauge(
            "rabbitmq_queue_messages_ready_bytes", "Size of ready bodies", QueueDepth::readyBytes)
        .gauge(
            "rabbitmq_queue_messages_unacked_bytes",
            "Size of unacknowledged bodies",
            QueueDepth::unackedBytes)
        .gauge("rabbitmq_queue_consumers", "Consumers", QueueDepth::consumers);
  }

  private static void counts(String prefix, MetricFamilies.Group<Throughput> group) {
    group
        .counter(
            prefix + "_messages_delivered_ack",
            "Deliveries to consumers that acknowledge",
            total(Count.DELIVER))
        .counter(
            prefix + "_messages_delivered",
            "Deliveries to consumers that do not",
            total(Count.DELIVER_NO_ACK))
        .counter(prefix + "_get_ack", "Gets to be acknowledged", total(Count.GET))
        .counter(prefix + "_get", "Gets not to be acknowledged", total(Count.GET_NO_ACK))
        .counter(prefix + "_get_empty", "Gets that found nothing", total(Count.GET_EMPTY))
        .counter(
            prefix + "_messages_redelivered",
            "Deliveries flagged as redelivered",
            total(Count.REDELIVER))
        .counter(prefix + "_messages_acked", "Deliveries acknowledged", total(Count.ACK));
  }

  private static void publishes(String prefix, MetricFamilies.Group<Throughput> group) {
    group
        .counter(prefix + "_messages_published", "Publishes", total(Count.PUBLISH))
        .counter(
            prefix + "_messages_unroutable_dropped",
            "Publishes that reached no queue",
            total(Count.DROP_UNROUTABLE))
        .counter(
            prefix + "_messages_unroutable_returned",
            "Mandatory publishes that reached no queue",
            total(Count.RETURN_UNROUTABLE));
  }

  private static void exchanges(MetricFamilies.Group<Throughput> group) {
    publishes("rabbitmq_exchange", group);
  }

  private static void channelCounts(MetricFamilies.Group<Throughput> group) {
    publishes("rabbitmq_channel", group);
    counts("rabbitmq_channel", group);
    group.counter(
        "rabbitmq_channel_messages_confirmed", "Publishes confirmed", total(Count.CONFIRM));
  }

  private static void bytes(MetricFamilies.Group<Throughput> group) {
    group
        .counter(
            "rabbitmq_connection_incoming_bytes",
            "Bytes read from clients",
            total(Count.RECEIVED_BYTES))
        .counter(
            "rabbitmq_connection_outgoing_bytes",
            "Bytes written to clients",
            total(Count.SENT_BYTES));
  }

  private static void channels(MetricFamilies.Group<List<ChannelReport>> group) {
    group
        .gauge(
            "rabbitmq_channel_consumers", "Consumers", sum(channel -> channel.consumers().size()))
        .gauge(
            "rabbitmq_channel_messages_unacked",
            "Deliveries unacknowledged",
            sum(ChannelReport::unacked))
        .gauge(
            "rabbitmq_channel_messages_unconfirmed",
            "Publishes not yet confirmed",
            sum(ChannelReport::unconfirmed))
        .gauge(
            "rabbitmq_channel_messages_uncommitted",
            "Publishes in open transactions",
            sum(ChannelReport::uncommitted))
        .gauge(
            "rabbitmq_channel_acks_uncommitted",
            "Settlements in open transactions",
            sum(ChannelReport::acksUncommitted))
        .gauge(
            "rabbitmq_channel_prefetch",
            "Prefetch shared by a channel's consumers",
            sum(ChannelReport::channelPrefetch))
        .gauge(
            "rabbitmq_consumer_prefetch",
            "Prefetch for each consumer",
            sum(ChannelReport::prefetch));
  }

  private static ToDoubleFunction<List<ChannelReport>> sum(ToDoubleFunction<ChannelReport> value) {
    return channels -> channels.stream().mapToDouble(value).sum();
  }
}
