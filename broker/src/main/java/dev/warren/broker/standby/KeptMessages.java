package dev.warren.broker.standby;

import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.SiteRole;
import dev.warren.broker.topology.Topology;
import dev.warren.concurrent.Futures;
import dev.warren.concurrent.LogEvents;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.FeedCursor;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Before a former primary follows its successor, this moves the messages that the successor never
 * had into queues of their own, which following leaves alone. After a crash it simply runs again.
 */
public final class KeptMessages {
  private final Site site;
  private final SiteConnection primary;
  private final ShardCalls shards;
  private final Function<List<Change>, CompletableFuture<Void>> commit;
  private final Map<Long, FeedCursor> promoted = new HashMap<>();

  KeptMessages(
      Site site,
      SiteConnection primary,
      ShardCalls shards,
      Function<List<Change>, CompletableFuture<Void>> commit) {
    this.site = site;
    this.primary = primary;
    this.shards = shards;
    this.commit = commit;
  }

  /** Counts the queues of kept messages, which await the operator. */
  public static long queuesIn(Topology topology) {
    return topology.queues().stream().map(Queue::name).filter(SiteRole::isKept).count();
  }

  /** Of a queue that the primary does not have, or has moved since, every message is kept. */
  CompletableFuture<Void> setAside(List<QueueDefinition> atPrimary) {
    if (site.topology().queues().stream().anyMatch(queue -> queue.definition().move() != null)) {
      // Their messages are on the way between two shards, and would be found in neither.
      throw new StandbyFailure("queues are still moving between this site's nodes");
    }
    List<CompletableFuture<Void>> asked = new ArrayList<>();
    atPrimary.stream()
        .collect(
            Collectors.groupingBy(
                QueueDefinition::shard,
                Collectors.mapping(QueueDefinition::id, Collectors.toList())))
        .forEach(
            (shard, ids) ->
                asked.add(
                    primary
                        .askShard(shard, new Request.FindCursors(0, null, ids))
                        .thenAccept(
                            answer ->
                                expected(answer, Event.Cursors.class)
                                    .cursors()
                                    .forEach(cursor -> promoted.put(cursor.queueId(), cursor)))));
    return Futures.all(asked)
        .thenCompose(
            known ->
                Futures.all(
                    site.topology().queues().stream()
                        .map(Queue::definition)
                        .filter(
                            queue ->
                                queue.outlivesRestart()
                                    && queue.role() != QueueDefinition.Role.HISTORY
                                    && !SiteRole.isKept(queue.name()))
                        .map(queue -> move(queue, 0))
                        .toList()));
  }

  private CompletableFuture<Void> move(QueueDefinition queue, long keptId) {
    FeedCursor cursor = promoted.getOrDefault(queue.id(), FeedCursor.none(queue.id()));
    return shards
        .ask(
            queue.shard(),
            ticket -> new Request.SetAside(ticket, cursor, site.role().salt(), keptId))
        .thenCompose(
            answer -> {
              if (expected(answer, Event.Status.class).ready() == 0) {
                return CompletableFuture.completedFuture(null);
              }
              return keptId != 0
                  ? move(queue, keptId)
                  : declareFor(queue).thenCompose(id -> move(queue, id));
            });
  }

  private CompletableFuture<Long> declareFor(QueueDefinition queue) {
    boolean isUnique = queue.role() == QueueDefinition.Role.ORDINARY;
    QueueDefinition kept =
        site.role().keptQueue(QueueDefinition.newId(), queue, isUnique ? 0 : queue.id());
    String name = kept.name();
    LogEvents.of("standby.messages_kept")
        .warn(
            "The new primary never had some messages of {}. They are kept here in queue '{}'",
            queue.describe(),
            name);
    return commit
        .apply(List.of(new Change.AddQueue(kept)))
        .thenApply(
            done ->
                Objects.requireNonNull(
                        Objects.requireNonNull(site.topology().vhost(queue.vhost())).queue(name))
                    .id());
  }

  private static <T> T expected(Event.Answer answer, Class<T> type) {
    if (!type.isInstance(answer)) {
      throw new StandbyFailure(
          "the messages that only this site has could not be set aside. Is its disk full?");
    }
    return type.cast(answer);
  }
}
