package dev.warren.broker.shard;

import dev.warren.broker.message.Message;
import dev.warren.broker.message.Notes;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.IfRefused;
import dev.warren.broker.port.PublishBatch;
import dev.warren.broker.port.Request;
import dev.warren.broker.queue.Senders;
import dev.warren.broker.topology.Queue;
import dev.warren.codec.FieldValue;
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
 * Commits the transactions that span shards, as their coordinator. One group of commands holds this
 * shard's part and letters for the rest, so a crash leaves all of it or nothing. The answer waits
 * until those letters have arrived.
 *
 * <p>A transaction that went well leaves no record. Anything else is kept among the marks of
 * senders, under its id, for a new leader that is asked again.
 */
final class Transactions {
  private final Office office;
  private final Intake intake;
  private final Settlements settlements;
  private final Outboxes outboxes;

  Transactions(Office office, Intake intake, Settlements settlements, Outboxes outboxes) {
    this.office = office;
    this.intake = intake;
    this.settlements = settlements;
    this.outboxes = outboxes;
  }

  void commit(Peer peer, Request.Publish publish, Request.Transaction transaction) {
    Senders senders = office.state.senders();
    long id = transaction.id();
    Request.Numbering numbering = publish.numbering();
    boolean repeat = numbering != null && senders.next(numbering.sender()) > numbering.first();
    if (!repeat && senders.next(id) > 0) {
      note(office, id, Request.Transaction.ABORTED);
    }
    boolean aborted = senders.wasRefused(id, Request.Transaction.ABORTED);
    Set<String> shards = aborted ? Set.of() : distribute(publish.batch(), transaction, repeat);
    publish.release();
    if (numbering != null && !repeat) {
      office.commands.advanceSender(
          numbering.sender(), numbering.first() + publish.numbers(), numbering.seenBelow());
    }
    publish
        .settles()
        .forEach(settle -> settlements.settle(peer, aborted ? settle.returned() : settle));
    long ticket = office.awaitCommit();
    outboxes.afterDelivery(
        shards, () -> peer.tell(new Event.Receipt(publish.ticket(), faultsOf(id)), ticket));
  }

  /** Returns the other shards that it concerns. Of a repeat, nothing more is done. */
  private Set<String> distribute(
      PublishBatch batch, Request.Transaction transaction, boolean repeat) {
    Set<String> shards = new HashSet<>();
    FieldValue id = FieldValue.of(transaction.id());
    PublishBatch.Reader route = batch.reader();
    for (int left = batch.count(); left > 0; left--) {
      Message message = route.next();
      Map<String, List<Long>> byShard = queuesByShard(route);
      List<Long> own = Objects.requireNonNullElse(byShard.remove(office.shard), List.of());
      shards.addAll(byShard.keySet());
      if (!repeat) {
        for (long queueId : own) {
          if (!intake.offer(queueId, message, IfRefused.TELL, true)) {
            note(office, transaction.id(), Request.Transaction.PARTLY_REFUSED);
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
            Letter.internal(Unpooled.EMPTY_BUFFER, office.nowMs).noting(Notes.COMMITTED, id);
        outboxes.add(prepared.shard(), decision, List.of(prepared.queueId()), IfRefused.TELL);
      }
    }
    return shards;
  }

  private Map<String, List<Long>> queuesByShard(PublishBatch.Reader route) {
    Map<String, List<Long>> byShard = new LinkedHashMap<>();
    for (int i = 0; i < route.queueCount(); i++) {
      Queue queue = office.node.topology().queue(route.queueId(i));
      String shard = queue == null ? office.shard : queue.definition().intakeShard();
      byShard.computeIfAbsent(shard, first -> new ArrayList<>()).add(route.queueId(i));
    }
    return byShard;
  }

  void abort(Peer peer, Request.Abort request) {
    office.commands.advanceSender(request.transaction(), 1, 0);
    long ticket = office.awaitCommit();
    outboxes.afterDelivery(
        List.of(request.askingShard()),
        () -> peer.tell(new Event.Status(request.ticket(), 0, 0, 0), ticket));
  }

  /** Records one of the faults that {@link Request.Transaction} names. */
  static void note(Office office, long transaction, int fault) {
    Senders senders = office.state.senders();
    if (!senders.wasRefused(transaction, fault)) {
      // Only a sender that has advanced is ever forgotten.
      office.commands.advanceSender(transaction, senders.next(transaction), 0);
      office.commands.refuse(transaction, fault);
    }
  }

  private List<Integer> faultsOf(long transaction) {
    return Stream.of(Request.Transaction.PARTLY_REFUSED, Request.Transaction.ABORTED)
        .filter(fault -> office.state.senders().wasRefused(transaction, fault))
        .toList();
  }
}
