package dev.warren.broker.client;

import dev.warren.broker.consuming.Consuming;
import dev.warren.broker.consuming.Subscription;
import dev.warren.broker.node.ClusterCalls;
import dev.warren.broker.publishing.Transaction;
import dev.warren.broker.report.ConnectionInfo;
import dev.warren.broker.report.ConnectionReport;
import dev.warren.broker.report.ConnectionReport.ChannelReport;
import dev.warren.broker.report.ConnectionReport.ConsumerReport;
import dev.warren.broker.session.Confirms;
import dev.warren.broker.session.DeliverySource;
import dev.warren.broker.topology.Queue;
import dev.warren.concurrent.Futures;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Builds the reports on a node's connections. Each session is read on its own thread, so counting
 * needs no lock.
 */
final class SessionReports {
  private static final long WAIT_MS = 2_000;

  /**
   * This is shorter than {@link #WAIT_MS}, so that a shard without a leader hides no connection.
   */
  private static final long SHARD_WAIT_MS = 1_000;

  private SessionReports() {}

  static CompletableFuture<List<ConnectionReport>> of(List<Session> sessions, Runnable onSilent) {
    Map<Executor, List<Session>> byLoop = new HashMap<>();
    sessions.forEach(
        each -> byLoop.computeIfAbsent(each.context.loop, loop -> new ArrayList<>()).add(each));
    return ClusterCalls.all(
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

  /** Asks the shards which subscriptions are their queue's single active consumer. */
  private static CompletableFuture<Void> findActive(List<Session> sessions) {
    List<CompletableFuture<Void>> answers = new ArrayList<>();
    for (Session session : sessions) {
      for (Subscription subscription : subscriptionsOf(session)) {
        DeliverySource source = subscription.source;
        if (source.queue.settings().singleActiveConsumer() && !session.context.isClosed()) {
          if (subscription.inquiry == null || subscription.inquiry.isDone()) {
            subscription.inquiry =
                source
                    .link
                    .ask(ticket -> new Request.FindActiveConsumer(ticket, source.queue.id()))
                    .thenAccept(
                        answer ->
                            subscription.singleActive =
                                answer instanceof Event.ActiveConsumer active
                                    && active.consumerId() == source.consumerId);
            source.link.flush();
          }
          answers.add(subscription.inquiry);
        }
      }
    }
    return Futures.all(answers).completeOnTimeout(null, SHARD_WAIT_MS, TimeUnit.MILLISECONDS);
  }

  private static List<Subscription> subscriptionsOf(Session session) {
    return session.channels.stream()
        .flatMap(channel -> channel.consuming.byTag.values().stream())
        .toList();
  }

  private static Stream<ConnectionReport> report(Session session) {
    ConnectionInfo info = session.context.isClosed() ? null : session.context.listener.info();
    return info == null
        ? Stream.empty()
        : Stream.of(
            new ConnectionReport(
                session.context.id,
                session.user(),
                session.context.principal().id(),
                session.context.vhost.name(),
                session.openedAtMs,
                info,
                session.context.tally.read(),
                session.channels.stream()
                    .filter(channel -> !channel.consuming.deliveryTags.isClosed())
                    .map(SessionReports::report)
                    .toList(),
                session.context.listener.sessions()));
  }

  private static ChannelReport report(Channel channel) {
    Consuming consuming = channel.consuming;
    Confirms confirms = channel.publishing.confirms;
    Transaction transaction = channel.publishing.transaction;
    return new ChannelReport(
        consuming.deliveryTags.number,
        confirms != null,
        transaction != null,
        consuming.consumerPrefetch,
        consuming.deliveryTags.limit(),
        consuming.deliveryTags.unacked.size(),
        confirms == null ? 0 : confirms.unanswered(),
        transaction == null ? 0 : transaction.publishes,
        transaction == null ? 0 : transaction.settlements(),
        consuming.deliveryTags.tally.read(),
        consuming.byTag.values().stream()
            .filter(subscription -> !Consuming.isForReplies(subscription))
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
        subscription.consuming.deliveryTags.timeoutMs(subscription.source),
        subscription.singleActive || !queue.settings().singleActiveConsumer(),
        subscription.arguments);
  }
}
