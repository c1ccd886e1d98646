package dev.warren.broker.monitoring;

import com.sun.management.UnixOperatingSystemMXBean;
import dev.warren.broker.client.Sessions;
import dev.warren.broker.node.BrokerOptions;
import dev.warren.broker.node.ClusterCalls;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.report.ConnectionReport;
import dev.warren.broker.report.ExchangeReport;
import dev.warren.broker.report.NodeReport;
import dev.warren.broker.report.ProcessReport;
import dev.warren.broker.report.ReportRequest;
import dev.warren.broker.report.ReportRequest.Part;
import dev.warren.broker.session.Services;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.concurrent.Futures;
import dev.warren.concurrent.UntilStopped;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.report.QueueDepth;
import dev.warren.queues.report.Throughput;
import dev.warren.queues.report.VhostReport;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Mailbox;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.ShardPort;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** Builds this node's report, on its own clients and on the queues that it leads. */
final class Reporter {
  /** A shard that cannot commit does not answer. The report then says that it lacks queues. */
  private static final long SHARD_WAIT_MS = 2_000;

  final List<ProcessReport.Listener> listeners = new CopyOnWriteArrayList<>();

  private final Services services;
  private final Sessions sessions;
  private final Nodes nodes;
  private final BrokerOptions options;
  private final Executor worker;
  private final Histories histories = new Histories();

  Reporter(
      Services services, Sessions sessions, Nodes nodes, BrokerOptions options, Executor worker) {
    this.services = services;
    this.sessions = sessions;
    this.nodes = nodes;
    this.options = options;
    this.worker = new UntilStopped(worker);
  }

  CompletableFuture<NodeReport> report(ReportRequest request) {
    return report(request, false);
  }

  /** Adds the current figures to the history, under this time. */
  void sample(long timeMs) {
    Futures.logFailure(
        report(ReportRequest.about(Part.VHOSTS), true)
            .thenAccept(report -> histories.add(timeMs, report)),
        "take a sample of the statistics");
  }

  private CompletableFuture<NodeReport> report(ReportRequest request, boolean routine) {
    List<CompletableFuture<List<Event.Surveyed>>> surveys =
        request.needsShards()
            ? nodes.led().stream().map(shard -> survey(shard, request, routine)).toList()
            : List.of();
    boolean leaderless = request.needsShards() && hasQueueWithoutLeader();
    AtomicBoolean lacksConnections = new AtomicBoolean();
    CompletableFuture<List<ConnectionReport>> connections =
        request.asks(Part.CONNECTIONS)
            ? sessions.report(request, services.topology(), () -> lacksConnections.set(true))
            : CompletableFuture.completedFuture(List.of());
    return ClusterCalls.all(surveys)
        .thenCombineAsync(
            connections,
            (shards, open) ->
                assemble(
                    request,
                    shards,
                    leaderless || shards.size() < surveys.size(),
                    open,
                    lacksConnections.get()),
            worker);
  }

  private boolean hasQueueWithoutLeader() {
    Set<String> leaderless = nodes.leaderless();
    return !leaderless.isEmpty()
        && services.topology().queues().stream()
            .flatMap(queue -> queue.definition().shards().stream())
            .anyMatch(leaderless::contains);
  }

  private static CompletableFuture<List<Event.Surveyed>> survey(
      ShardPort shard, ReportRequest request, boolean routine) {
    CompletableFuture<List<Event.Surveyed>> answer = new CompletableFuture<>();
    Mailbox mailbox =
        events ->
            answer.complete(
                events.get(0) instanceof Event.Surveyed found ? List.of(found) : List.of());
    Set<String> vhosts = request.vhosts();
    Request survey =
        new Request.Survey(
            1,
            request.queueId(),
            vhosts == null ? null : List.copyOf(vhosts),
            request.asks(Part.QUEUES),
            routine);
    shard.send(mailbox, List.of(survey, new Request.Detach()));
    return answer.completeOnTimeout(List.of(), SHARD_WAIT_MS, TimeUnit.MILLISECONDS);
  }

  private NodeReport assemble(
      ReportRequest request,
      List<Event.Surveyed> shards,
      boolean lacksQueues,
      List<ConnectionReport> connections,
      boolean lacksConnections) {
    long nowMs = services.clock().millis();
    List<VhostReport> vhosts =
        request.asks(Part.VHOSTS) ? vhosts(request, shards, nowMs) : List.of();
    return new NodeReport(
        nodes.self(),
        request.asks(Part.VITALS) ? process() : null,
        request.vhosts() == null
            ? services.counters().read(nowMs)
            : vhosts.stream()
                .map(VhostReport::throughput)
                .reduce(Throughput.NONE, Throughput::plus),
        vhosts,
        shards.stream().flatMap(shard -> shard.queues().stream()).toList(),
        request.asks(Part.EXCHANGES) ? exchanges(request, nowMs) : List.of(),
        connections,
        request.asks(Part.MIRRORS) ? nodes.mirrors() : List.of(),
        histories.answer(request),
        shards.stream().map(Event.Surveyed::shard).toList(),
        lacksQueues,
        lacksConnections,
        histories.partialAmong(request.timesMs()));
  }

  private List<VhostReport> vhosts(ReportRequest request, List<Event.Surveyed> shards, long nowMs) {
    Map<String, VhostReport> byName = new HashMap<>();
    for (VirtualHost vhost : services.topology().vhosts()) {
      if (request.covers(vhost.name())) {
        Throughput throughput = services.counters().of(vhost).read(nowMs);
        byName.put(vhost.name(), new VhostReport(vhost.name(), throughput, QueueDepth.NONE));
      }
    }
    for (Event.Surveyed shard : shards) {
      shard
          .vhosts()
          .forEach(part -> byName.computeIfPresent(part.name(), (name, sum) -> sum.plus(part)));
    }
    return List.copyOf(byName.values());
  }

  private List<ExchangeReport> exchanges(ReportRequest request, long nowMs) {
    List<ExchangeReport> reports = new ArrayList<>();
    services
        .counters()
        .exchanges()
        .forEach(
            (exchange, totals) -> {
              VirtualHost vhost = services.topology().vhost(exchange.definition().vhost());
              if (vhost != null
                  && request.covers(vhost.name())
                  && vhost.exchange(exchange.name()) == exchange) {
                reports.add(new ExchangeReport(vhost.name(), exchange.name(), totals.read(nowMs)));
              }
            });
    return reports;
  }

  private ProcessReport process() {
    Map<String, Long> drops = new TreeMap<>();
    for (DropReason reason : DropReason.values()) {
      drops.put(reason.wireName(), services.drops().get(reason));
    }
    UnixOperatingSystemMXBean unix =
        ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean found
            ? found
            : null;
    return new ProcessReport(
        ProcessHandle.current().pid(),
        ManagementFactory.getRuntimeMXBean().getUptime(),
        Runtime.getRuntime().availableProcessors(),
        services.alarms().usedMemory(),
        services.alarms().memoryLimit(),
        services.alarms().isMemoryLow(),
        options.dataDirectory().toFile().getUsableSpace(),
        options.diskFreeBytes(),
        services.alarms().isDiskLow(),
        unix == null ? 0 : unix.getOpenFileDescriptorCount(),
        unix == null ? 0 : unix.getMaxFileDescriptorCount(),
        options.dataDirectory().toAbsolutePath().normalize().toString(),
        List.copyOf(listeners),
        services.counters().syncs().read(),
        services.counters().commits().read(),
        drops,
        MemoryProbe.read(services.alarms().usedDirect()),
        ManagementFactory.getThreadMXBean().getThreadCount());
  }
}
