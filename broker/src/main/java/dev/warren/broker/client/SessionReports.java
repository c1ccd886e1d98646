package dev.warren.broker.client;

import dev.warren.broker.insight.ConnectionReport;
import dev.warren.broker.insight.ConnectionReport.ChannelReport;
import dev.warren.broker.insight.ConnectionReport.ConsumerReport;
import dev.warren.broker.insight.Endpoint;
import dev.warren.broker.insight.Gathering;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.Request;
import dev.warren.broker.topology.Queue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Describes connections. Each is looked at on its own thread, so counting needs no lock. */
final class SessionReports {
  private static final long WAIT_MS = 2_000;

  /** Shorter, so that a shard without a leader hides no connection. */
  private static final long SHARD_WAIT_MS = 1_000;

  private SessionReports() {}

  static CompletableFuture<List<ConnectionReport>> of(List<Session> sessions, Runnable onSilent) {
    Map<Executor, List<Session>> byLoop = new HashMap<>();
    sessions.forEach(
        each -> byLoop.computeIfAbsent(each.loop, loop -> new ArrayList<>()).add(each));
    return Gathering.all(
        byLoop.entrySet().stream()
            .map(each -> visit(each.getKey(), each.getValue(), onSilent))
            .toList());
  }

  private static CompletableFuture<List<ConnectionReport>> visit(
      Executor loop, List<Session> sessions, Runnable onSilent) {
    return CompletableFuture.completedFuture(sessions)
        .thenComposeAsync(SessionReports::findActive, loop)
        .thenApplyAsync(done -> sessions.stream().flatMap(SessionReports::report).toList(), loop)
        .orTimeout(WAIT_MS, TimeUnit.MILLISECONDS)
        .exceptionally(
            silent -> {
              onSilent.run();
              return List.of();
            });
  }

  /** Only a queue's shard knows which is its single active consumer. */
  private static CompletableFuture<Void> findActive(List<Session> sessions) {
    List<CompletableFuture<Void>> answers = new ArrayList<>();
    for (Session session : sessions) {
      for (Subscription subscription : session.subscriptions.values()) {
        Source source = subscription.source;
        if (source.queue.settings().singleActiveConsumer() && !session.isClosed()) {
          if (subscription.inquiry == null || subscription.inquiry.isDone()) {
            subscription.inquiry =
                source
                    .link
                    .ask(ticket -> new Request.WhoIsActive(ticket, source.queue.id()))
                    .thenAccept(
                        answer ->
                            subscription.singleActive =
                                answer instanceof Event.Active active
                                    && active.consumerId() == source.consumerId);
            source.link.flush();
          }
          answers.add(subscription.inquiry);
        }
      }
    }
    return Session.all(answers).completeOnTimeout(null, SHARD_WAIT_MS, TimeUnit.MILLISECONDS);
  }

  private static Stream<ConnectionReport> report(Session session) {
    Endpoint endpoint = session.isClosed() ? null : session.listener.endpoint();
    return endpoint == null
        ? Stream.empty()
        : Stream.of(
            new ConnectionReport(
                session.id,
                session.user(),
                session.vhost.name(),
                session.openedAtMs,
                endpoint,
                session.tally.read(),
                session.channels.stream()
                    .filter(channel -> !channel.inbound.handout.isClosed())
                    .map(SessionReports::report)
                    .toList()));
  }

  private static ChannelReport report(Channel channel) {
    Inbound inbound = channel.inbound;
    Confirms confirms = channel.outbound.confirms;
    Transaction transaction = channel.outbound.transaction;
    return new ChannelReport(
        inbound.handout.number,
        confirms != null,
        transaction != null,
        inbound.consumerPrefetch,
        inbound.handout.limit(),
        inbound.handout.unacked.size(),
        confirms == null ? 0 : confirms.unanswered(),
        transaction == null ? 0 : transaction.publishes,
        transaction == null ? 0 : transaction.settlements(),
        inbound.handout.tally.read(),
        inbound.byTag.values().stream()
            .filter(subscription -> !Inbound.isForReplies(subscription))
            .map(SessionReports::report)
            .toList());
  }

  private static ConsumerReport report(Subscription subscription) {
    Queue queue = subscription.source.queue;
    return new ConsumerReport(
        subscription.tag,
        queue.id(),
        subscription.noAck,
        subscription.spec.exclusive(),
        subscription.spec.prefetch(),
        subscription.inbound.handout.timeoutMs(subscription.source),
        subscription.singleActive || !queue.settings().singleActiveConsumer(),
        subscription.arguments);
  }
}
