package dev.warren.broker.shard;

import dev.warren.broker.message.DropReason;
import dev.warren.broker.message.Message;
import dev.warren.broker.message.Notes;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.IfRefused;
import dev.warren.broker.port.PublishBatch;
import dev.warren.broker.port.Request.Numbering;
import dev.warren.broker.port.Request.Publish;
import dev.warren.broker.queue.Senders;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Takes in published batches. While the disk is full they wait, and consumers go on. */
final class Intake {
  private record Waiting(Peer peer, Publish publish) {}

  private final Office office;
  private final Admission admission;
  private final Dispatcher dispatcher;
  private final Settlements settlements;
  private final DeadLetters deadLetters;
  private final QueueRequests queues;
  private final Moves moves;
  private final LinkIntake links;
  private final PreparedSettlements prepared;
  final Transactions transactions;
  private final Deque<Waiting> waiting = new ArrayDeque<>();

  Intake(
      Office office,
      Admission admission,
      Dispatcher dispatcher,
      Settlements settlements,
      DeadLetters deadLetters,
      QueueRequests queues,
      Outboxes outboxes,
      PreparedSettlements prepared,
      Moves moves) {
    this.moves = moves;
    this.prepared = prepared;
    this.transactions = new Transactions(office, this, settlements, outboxes);
    this.links = new LinkIntake(office, this, outboxes);
    this.queues = queues;
    this.office = office;
    this.admission = admission;
    this.dispatcher = dispatcher;
    this.settlements = settlements;
    this.deadLetters = deadLetters;
  }

  void publish(Peer peer, Publish publish) {
    if (publish.batch().count() == 0) {
      take(peer, publish);
    } else {
      waiting.add(new Waiting(peer, publish));
      retry();
    }
  }

  void abandon() {
    waiting.forEach(each -> each.publish.release());
    links.abandon();
  }

  boolean isWaiting() {
    return !waiting.isEmpty() || links.isWaiting();
  }

  void retry() {
    links.refuseOverdue();
    while (!waiting.isEmpty() && office.room.take(waiting.getFirst().publish.batch().bytes())) {
      Waiting next = waiting.removeFirst();
      take(next.peer, next.publish);
    }
  }

  private void take(Peer peer, Publish publish) {
    Numbering numbering = publish.numbering();
    if (publish.transaction() != null) {
      transactions.commit(peer, publish, publish.transaction());
      return;
    } else if (numbering != null && numbering.link()) {
      links.take(peer, publish);
      return;
    }
    boolean repeat =
        numbering != null && office.state.senders().next(numbering.sender()) > numbering.first();
    long persistedBefore = admission.persisted;
    List<Integer> refused = take(publish.batch(), numbering);
    Set<LiveQueue> departed = departedQueues(publish, repeat);
    publish.batch().release();
    publish.settles().forEach(settle -> settlements.settle(peer, settle));
    boolean matters =
        admission.persisted > persistedBefore || numbering != null || !publish.settles().isEmpty();
    Event.Receipt receipt = new Event.Receipt(publish.ticket(), refused);
    long ticket = publish.confirmed() && matters ? office.awaitCommit() : 0;
    if (departed.isEmpty()) {
      peer.tell(receipt, ticket);
      return;
    }
    // Once it has its receipt, a session may publish at the new shard without overtaking these.
    for (LiveQueue queue : List.copyOf(departed)) {
      moves.afterPassingOn(
          queue,
          () -> {
            if (departed.remove(queue) && departed.isEmpty()) {
              peer.tell(receipt, ticket);
            }
          });
    }
  }

  /**
   * Those of a session's batch whose publishers belong at another shard by now. The letters of an
   * outbox do not count, since two outboxes could then wait for each other.
   */
  private Set<LiveQueue> departedQueues(Publish publish, boolean repeat) {
    if (!repeat && !moves.anyUnderWay()) {
      return Set.of();
    }
    Set<LiveQueue> departed = new LinkedHashSet<>();
    PublishBatch.Reader route = publish.batch().reader();
    for (int left = publish.batch().count(); left > 0; left--) {
      if (route.next().notes().get(Notes.SHARD) != null) {
        return Set.of();
      }
      for (int i = 0; i < route.queueCount(); i++) {
        LiveQueue queue = queues.find(route.queueId(i));
        if (queue != null
            && queue.leaving
            && !queue.definition.intakeShard().equals(office.shard)) {
          departed.add(queue);
        }
      }
    }
    return departed;
  }

  /** Returns the indexes of the refused messages. */
  private List<Integer> take(PublishBatch batch, @Nullable Numbering numbering) {
    Senders senders = office.state.senders();
    int count = batch.count();
    long repeats = numbering == null ? 0 : senders.next(numbering.sender()) - numbering.first();
    List<Integer> refused = new ArrayList<>(0);
    PublishBatch.Reader reader = batch.reader();
    for (int i = 0; i < count; i++) {
      Message message = reader.next();
      if (numbering != null && i < repeats) {
        if (senders.wasRefused(numbering.sender(), numbering.first() + i)) {
          refused.add(i);
        }
      } else if (!offer(message, reader, numbering != null)) {
        refused.add(i);
        if (numbering != null) {
          office.commands.refuse(numbering.sender(), numbering.first() + i);
        }
      }
    }
    if (numbering != null && repeats < count) {
      office.commands.advanceSender(
          numbering.sender(), numbering.first() + count, numbering.seenBelow());
    }
    return refused;
  }

  /** Returns whether every queue that still exists took the message. */
  private boolean offer(Message message, PublishBatch.Reader route, boolean moved) {
    if (parks(message, route)) {
      return true;
    }
    boolean taken = true;
    for (int i = 0; i < route.queueCount(); i++) {
      taken &= offer(route.queueId(i), message, route.ifRefused(), moved);
    }
    return taken;
  }

  /** Returns false if the queue exists and did not take the message. */
  boolean offer(long queueId, Message message, IfRefused ifRefused, boolean moved) {
    LiveQueue queue = queues.find(queueId);
    if (queue == null) {
      office.node.drops().add(DropReason.QUEUE_DELETED, 1);
      return true;
    } else if (message.hasNotes()
        && (Moves.arrive(office, admission, queue, message) || prepared.arrive(queue, message))) {
      return true;
    }
    DropReason refusal = ifRefused == IfRefused.ADMIT ? null : refusal(queue, message);
    if (refusal == null) {
      enqueue(queue, message, moved);
    } else {
      deadLetters.refused(queue, message, refusal, ifRefused == IfRefused.PARK);
    }
    return refusal == null;
  }

  /** Returns whether the message was only sent here to be parked. */
  boolean parks(Message message, PublishBatch.Reader route) {
    boolean parks = route.isForParking();
    if (parks) {
      deadLetters.parking().keep(message);
    }
    return parks;
  }

  @Nullable DropReason refusal(LiveQueue queue, Message message) {
    DropReason refusal = admission.refusal(queue, message);
    // What consumers can take right now does not count against the limit.
    for (boolean more = true; refusal == DropReason.MAXLEN && more; ) {
      more = dispatcher.serve(queue);
      refusal = admission.refusal(queue, message);
    }
    return refusal;
  }

  void enqueue(LiveQueue queue, Message message, boolean moved) {
    admission.enqueue(queue, message);
    if (moved) {
      queue.movedTicket = office.commands.ticket();
    }
  }
}
