package dev.warren.broker.insight;

import dev.warren.broker.BrokerOptions;
import dev.warren.broker.Nodes;
import dev.warren.broker.client.Services;
import dev.warren.broker.client.Sessions;
import dev.warren.broker.counting.Flow;
import dev.warren.broker.insight.Question.Part;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.Mailbox;
import dev.warren.broker.port.Request;
import dev.warren.broker.port.ShardPort;
import dev.warren.broker.topology.VirtualHost;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** Answers questions about this node: its own clients, and the queues that it leads. */
final class Reporter {
  /** A shard that cannot commit does not answer. The report then says that it lacks queues. */
  private static final long SHARD_WAIT_MS = 2_000;

  final List<Vitals.Listener> listeners = new CopyOnWriteArrayList<>();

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
    this.worker = worker;
  }

  CompletableFuture<NodeReport> report(Question question) {
    return report(question, false);
  }

  /** Remembers the present as this moment. */
  void sample(long timeMs) {
    var unused =
        report(Question.about(Part.VHOSTS), true)
            .thenAccept(report -> histories.add(timeMs, report));
  }

  private CompletableFuture<NodeReport> report(Question question, boolean routine) {
    List<CompletableFuture<List<Event.Surveyed>>> surveys =
        question.needsShards()
            ? nodes.led().stream().map(shard -> survey(shard, question, routine)).toList()
            : List.of();
    boolean leaderless = question.needsShards() && hasQueueWithoutLeader();
    AtomicBoolean lacksConnections = new AtomicBoolean();
    CompletableFuture<List<ConnectionReport>> connections =
        question.asks(Part.CONNECTIONS)
            ? sessions.report(question, () -> lacksConnections.set(true))
            : CompletableFuture.completedFuture(List.of());
    return Gathering.all(surveys)
        .thenCombineAsync(
            connections,
            (shards, open) ->
                assemble(
                    question,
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
      ShardPort shard, Question question, boolean routine) {
    CompletableFuture<List<Event.Surveyed>> answer = new CompletableFuture<>();
    Mailbox mailbox =
        events ->
            answer.complete(
                events.get(0) instanceof Event.Surveyed found ? List.of(found) : List.of());
    Set<String> vhosts = question.vhosts();
    Request survey =
        new Request.Survey(
            1,
            question.queueId(),
            vhosts == null ? null : List.copyOf(vhosts),
            question.asks(Part.QUEUES),
            routine);
    shard.send(mailbox, List.of(survey, new Request.Detach()));
    return answer.completeOnTimeout(List.of(), SHARD_WAIT_MS, TimeUnit.MILLISECONDS);
  }

  private NodeReport assemble(
      Question question,
      List<Event.Surveyed> shards,
      boolean lacksQueues,
      List<ConnectionReport> connections,
      boolean lacksConnections) {
    long nowMs = services.clock().millis();
    List<VhostReport> vhosts =
        question.asks(Part.VHOSTS) ? vhosts(question, shards, nowMs) : List.of();
    return new NodeReport(
        nodes.self(),
        question.asks(Part.VITALS) ? Vitals.read(services, options, listeners) : null,
        question.vhosts() == null
            ? services.counters().node().read(nowMs)
            : vhosts.stream().map(VhostReport::flow).reduce(Flow.NONE, Flow::plus),
        vhosts,
        shards.stream().flatMap(shard -> shard.queues().stream()).toList(),
        question.asks(Part.EXCHANGES) ? exchanges(question, nowMs) : List.of(),
        connections,
        question.asks(Part.MIRRORS) ? nodes.mirrors() : List.of(),
        histories.answer(question),
        shards.stream().map(Event.Surveyed::shard).toList(),
        lacksQueues,
        lacksConnections,
        histories.partialAmong(question.timesMs()));
  }

  private List<VhostReport> vhosts(Question question, List<Event.Surveyed> shards, long nowMs) {
    Map<String, VhostReport> byName = new HashMap<>();
    for (VirtualHost vhost : services.topology().vhosts()) {
      if (question.covers(vhost.name())) {
        Flow flow = services.counters().of(vhost).read(nowMs);
        byName.put(vhost.name(), new VhostReport(vhost.name(), flow, Depth.NONE));
      }
    }
    for (Event.Surveyed shard : shards) {
      shard
          .vhosts()
          .forEach(part -> byName.computeIfPresent(part.name(), (name, sum) -> sum.plus(part)));
    }
    return List.copyOf(byName.values());
  }

  private List<ExchangeReport> exchanges(Question question, long nowMs) {
    List<ExchangeReport> reports = new ArrayList<>();
    services
        .counters()
        .exchanges()
        .forEach(
            (exchange, totals) -> {
              VirtualHost vhost = services.topology().vhost(exchange.definition().vhost());
              if (vhost != null
                  && question.covers(vhost.name())
                  && vhost.exchange(exchange.name()) == exchange) {
                reports.add(new ExchangeReport(vhost.name(), exchange.name(), totals.read(nowMs)));
              }
            });
    return reports;
  }
}
