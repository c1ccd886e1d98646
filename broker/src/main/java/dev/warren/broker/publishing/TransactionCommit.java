package dev.warren.broker.publishing;

import dev.warren.broker.session.DeliverySource;
import dev.warren.broker.session.SessionContext;
import dev.warren.broker.session.ShardLink;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Refusals;
import dev.warren.concurrent.Futures;
import dev.warren.queues.request.Outcome;
import dev.warren.queues.request.PublishBatch;
import dev.warren.queues.request.Request;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Carries out one {@code tx.commit}. Within one shard that is one request. Across several, one is
 * the coordinator: the others first prepare their settlements, and then it commits for all.
 */
final class TransactionCommit {
  final PublishBatch messages = new PublishBatch(0);

  private final SessionContext session;

  /** Every shard that it concerns, with the settlements there. */
  private final Map<ShardLink, List<Request.Settle>> settles = new LinkedHashMap<>();

  private @Nullable ShardLink coordinator;
  private int coordinatorRank = -1;

  TransactionCommit(SessionContext session) {
    this.session = session;
  }

  void publishesTo(Route.Target target) {
    if (!settles.containsKey(target.link)) {
      include(target.link, session.services.topology().queue(target.queueIds[0]), false);
    }
  }

  void settle(DeliverySource source, Outcome outcome, long messageId) {
    include(source.link, source.queue, true)
        .add(
            new Request.Settle(
                source.queue.id(), source.consumerId, outcome, new long[] {messageId}));
  }

  /**
   * Adds a shard, and picks the coordinator. That must survive a crash, and one with settlements
   * saves preparing them.
   */
  private List<Request.Settle> include(ShardLink link, @Nullable Queue queue, boolean settling) {
    int rank = (queue != null && queue.definition().outlivesRestart() ? 2 : 0) + (settling ? 1 : 0);
    if (rank > coordinatorRank) {
      coordinator = link;
      coordinatorRank = rank;
    }
    return settles.computeIfAbsent(link, first -> new ArrayList<>());
  }

  CompletableFuture<Void> run() {
    ShardLink first = coordinator;
    if (first == null) {
      return CompletableFuture.completedFuture(null);
    }
    List<Request.Settle> own = Objects.requireNonNull(settles.remove(first));
    return (settles.isEmpty() ? first.transact(messages, own, null) : acrossShards(first, own))
        .thenAccept(
            refused -> {
              if (!refused.isEmpty()) {
                throw Refusals.precondition("partial tx completion");
              }
            });
  }

  private CompletableFuture<List<Integer>> acrossShards(ShardLink first, List<Request.Settle> own) {
    long id = Request.Transaction.newId();
    List<Request.Prepared> prepared = new ArrayList<>();
    List<CompletableFuture<?>> ready = new ArrayList<>();
    settles.forEach(
        (link, its) -> {
          ready.add(link.unheld());
          its.stream()
              .collect(Collectors.groupingBy(Request.Settle::queueId))
              .forEach(
                  (queueId, ofQueue) -> {
                    prepared.add(new Request.Prepared(link.shard, queueId));
                    ready.add(
                        link.ask(
                            ticket ->
                                new Request.Prepare(ticket, queueId, id, first.shard, ofQueue)));
                  });
        });
    return Futures.all(ready)
        .thenCompose(done -> first.transact(messages, own, new Request.Transaction(id, prepared)))
        .thenApply(this::finish);
  }

  /**
   * Sends the other shards their settlements, since they still count these deliveries against
   * prefetch.
   */
  private List<Integer> finish(List<Integer> faults) {
    boolean aborted = faults.contains(Request.Transaction.ABORTED);
    settles.forEach(
        (link, its) -> its.forEach(settle -> link.request(aborted ? settle.returned() : settle)));
    if (aborted) {
      throw Refusals.precondition(
          "tx rolled back: this node lost touch with one of its queues during the commit");
    }
    return faults;
  }
}
