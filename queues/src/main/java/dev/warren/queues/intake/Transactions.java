package dev.warren.queues.intake;

import dev.warren.codec.FieldValue;
import dev.warren.queues.definition.DeclaredQueue;
import dev.warren.queues.definition.QueueCatalog;
import dev.warren.queues.delivery.Settlements;
import dev.warren.queues.journal.Commits;
import dev.warren.queues.live.ShardClient;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import dev.warren.queues.outbox.Letter;
import dev.warren.queues.outbox.Outboxes;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.IfRefused;
import dev.warren.queues.request.PublishBatch;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.SenderSequences;
import dev.warren.queues.state.ShardState;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Coordinates the commit of transactions that span shards. One group of commands holds this shard's
 * part and the letters for the other shards, so a crash leaves all of it or nothing. The answer
 * waits until those letters have arrived.
 *
 * <p>A successful transaction leaves no record. Any other outcome is stored in {@link
 * SenderSequences} under the transaction's id, for a new leader that is asked again.
 */
public final class Transactions {
  private final String ownShard;
  private final StepClock clock;
  private final QueueCatalog catalog;
  private final ShardState state;
  private final Commands commands;
  private final Commits commits;
  private final Outboxes outboxes;
  private final Settlements settlements;
  private final Enqueuer enqueuer;

  public Transactions(
      String ownShard,
      StepClock clock,
      QueueCatalog catalog,
      ShardState state,
      Commands commands,
      Commits commits,
      Outboxes outboxes,
      Settlements settlements,
      Enqueuer enqueuer) {
    this.ownShard = ownShard;
    this.clock = clock;
    this.catalog = catalog;
    this.state = state;
    this.commands = commands;
    this.commits = commits;
    this.outboxes = outboxes;

    this.settlements = settlements;
    this.enqueuer = enqueuer;
  }

  void commit(ShardClient client, Request.Publish publish, Request.Transaction transaction) {
    SenderSequences senders = state.senders();
    long id = transaction.id();
    Request.Numbering numbering = publish.numbering();
    boolean repeat = numbering != null && senders.next(numbering.sender()) > numbering.first();
    if (!repeat && senders.next(id) > 0) {
      commands.noteTransactionFault(id, Request.Transaction.ABORTED);
    }
    boolean aborted = senders.wasRefused(id, Request.Transaction.ABORTED);
    Set<String> shards = aborted ? Set.of() : distribute(publish.batch(), transaction, repeat);
    publish.release();
    if (numbering != null && !repeat) {
      commands.advanceSender(
          numbering.sender(), numbering.first() + publish.numbers(), numbering.seenBelow());
    }
    publish
        .settles()
        .forEach(settle -> settlements.settle(client, aborted ? settle.returned() : settle));
    long ticket = commits.awaitCommit();
    outboxes.afterDelivery(
        shards, () -> client.tell(new Event.Receipt(publish.ticket(), faultsOf(id)), ticket));
  }

  /**
   * Enqueues or forwards each message, unless this is a repeat. Returns the other shards involved.
   */
  private Set<String> distribute(
      PublishBatch batch, Request.Transaction transaction, boolean repeat) {
    Set<String> shards = new HashSet<>();
    FieldValue id = FieldValue.of(transaction.id());
    PublishBatch.Reader route = batch.reader();
    for (int left = batch.count(); left > 0; left--) {
      Message message = route.next();
      Map<String, List<Long>> byShard = queuesByShard(route);
      List<Long> own = Objects.requireNonNullElse(byShard.remove(ownShard), List.of());
      shards.addAll(byShard.keySet());
      if (!repeat) {
        for (long queueId : own) {
          if (!enqueuer.offer(queueId, message, IfRefused.TELL, true)) {
            commands.noteTransactionFault(transaction.id(), Request.Transaction.PARTLY_REFUSED);
          }
        }
        byShard.forEach(
            (shard, ids) ->
                outboxes.add(
                    shard, Letter.of(message).noting(Notes.TRANSACTION, id), ids, IfRefused.TELL));
      }
    }
    for (Request.Prepared prepared : transaction.prepared()) {
      shards.add(prepared.shard());
      if (!repeat) {
        Letter decision =
            Letter.internal(Unpooled.EMPTY_BUFFER, clock.nowMs()).noting(Notes.COMMITTED, id);
        outboxes.add(prepared.shard(), decision, List.of(prepared.queueId()), IfRefused.TELL);
      }
    }
    return shards;
  }

  private Map<String, List<Long>> queuesByShard(PublishBatch.Reader route) {
    Map<String, List<Long>> byShard = new LinkedHashMap<>();
    for (int i = 0; i < route.queueCount(); i++) {
      DeclaredQueue queue = catalog.queue(route.queueId(i));
      String shard = queue == null ? ownShard : queue.definition().intakeShard();
      byShard.computeIfAbsent(shard, first -> new ArrayList<>()).add(route.queueId(i));
    }
    return byShard;
  }

  public void abort(ShardClient client, Request.Abort request) {
    commands.advanceSender(request.transaction(), 1, 0);
    long ticket = commits.awaitCommit();
    outboxes.afterDelivery(
        List.of(request.askingShard()),
        () -> client.tell(new Event.Status(request.ticket(), 0, 0, 0), ticket));
  }

  private List<Integer> faultsOf(long transaction) {
    return Stream.of(Request.Transaction.PARTLY_REFUSED, Request.Transaction.ABORTED)
        .filter(fault -> state.senders().wasRefused(transaction, fault))
        .toList();
  }
}
