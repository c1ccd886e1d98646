package dev.warren.broker.shard;

import dev.warren.broker.message.DropReason;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.Event.Refusal;
import dev.warren.broker.port.Request;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Queue;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The life of a queue and of its consumers: define, subscribe, inspect, purge, delete. */
final class QueueRequests {
  private final Office office;
  private final Dispatcher dispatcher;
  private final QueueExpiry expiry = new QueueExpiry();

  QueueRequests(Office office, Dispatcher dispatcher) {
    this.office = office;
    this.dispatcher = dispatcher;
  }

  void define(Queue queue) {
    LiveQueue live = office.queues.get(queue.id());
    if (live == null) {
      live = new LiveQueue(queue, office.state.queue(queue.id()), office.nowMs);
      office.queues.put(queue.id(), live);
    } else if (live.settings.expiresMs() != queue.settings().expiresMs()) {
      // A new policy gives the queue its full time, not what is left of it.
      live.lastUsedMs = office.nowMs;
    }
    live.settings = queue.settings();
    List.copyOf(live.consumers.all()).forEach(live.consumers::offer);
    expiry.reconsider(live);
    office.changed(live);
  }

  void forget(long queueId) {
    LiveQueue queue = office.queues.remove(queueId);
    if (queue == null) {
      return;
    }
    queue.deleted = true;
    for (Consumer consumer : List.copyOf(queue.consumers.all())) {
      cancel(consumer);
      consumer.peer.tell(new Event.Cancelled(consumer.spec.id()));
    }
    expiry.reconsider(queue);
    office.node.drops().add(DropReason.QUEUE_DELETED, queue.state.messages());
    office.commands.deleteQueue(queueId);
  }

  void serve(Peer peer, Request.ToQueue request) {
    LiveQueue queue = office.queues.get(request.queueId());
    long ticket = request.ticket();
    if (queue == null) {
      peer.tell(new Event.Refused(ticket, Refusal.GONE));
    } else if (request instanceof Request.Get get) {
      expiry.used(queue, office.nowMs);
      dispatcher.get(queue, peer, ticket, get.noAck());
    } else if (request instanceof Request.Subscribe subscribe) {
      subscribe(peer, queue, subscribe);
    } else if (request instanceof Request.Unsubscribe unsubscribe) {
      unsubscribe(peer, queue, unsubscribe);
    } else if (request instanceof Request.Inspect inspect) {
      if (inspect.isUse()) {
        expiry.used(queue, office.nowMs);
      }
      peer.tell(status(ticket, queue));
    } else if (request instanceof Request.Purge) {
      Event.Status before = status(ticket, queue);
      office.node.drops().add(DropReason.PURGED, before.ready());
      office.commands.removeReady(queue.state);
      peer.tell(before, queue.definition.outlivesRestart() ? office.awaitCommit() : 0);
    } else if (request instanceof Request.Delete delete) {
      if (delete.ifEmpty() && queue.state.readyMessages() > 0) {
        peer.tell(new Event.Refused(ticket, Refusal.NOT_EMPTY));
      } else if (delete.ifUnused() && queue.consumers.size() > 0) {
        peer.tell(new Event.Refused(ticket, Refusal.IN_USE));
      } else {
        deleteAndAnswer(peer, queue, ticket);
      }
    }
  }

  private void subscribe(Peer peer, LiveQueue queue, Request.Subscribe request) {
    boolean exclusive = request.consumer().exclusive();
    if (!queue.consumers.admits(exclusive)
        || (exclusive && queue.settings.singleActiveConsumer())) {
      peer.tell(new Event.Refused(request.ticket(), Refusal.IN_EXCLUSIVE_USE));
      return;
    }
    queue.consumers.add(peer.subscribe(queue, request.consumer()));
    expiry.used(queue, office.nowMs);
    peer.tell(status(request.ticket(), queue));
    office.changed(queue);
  }

  private void unsubscribe(Peer peer, LiveQueue queue, Request.Unsubscribe request) {
    Consumer consumer = peer.consumers.get(request.consumerId());
    if (consumer != null && !consumer.cancelled) {
      consumer.leaving = request.why() != Request.Departure.CANCELLED;
      cancel(consumer);
      expiry.used(queue, office.nowMs);
      office.changed(queue);
      if (queue.definition.autoDelete()
          && queue.consumers.size() == 0
          && request.why() != Request.Departure.SHUTDOWN) {
        deleteAndAnswer(peer, queue, request.ticket());
        return;
      }
    }
    peer.tell(status(request.ticket(), queue));
  }

  private static void cancel(Consumer consumer) {
    consumer.cancelled = true;
    consumer.queue.consumers.remove(consumer);
    consumer.peer.forgetIfDone(consumer);
  }

  private void deleteAndAnswer(Peer peer, LiveQueue queue, long ticket) {
    Event.Status before = status(ticket, queue);
    var unused = delete(queue).whenCompleteAsync((done, e) -> peer.tell(before), office.later);
  }

  /** The shard goes first, since only it can test a condition and act on it in one step. */
  private CompletableFuture<Void> delete(LiveQueue queue) {
    forget(queue.id());
    return office.node.topologyLog().commit(new Change.RemoveQueue(queue.id()));
  }

  long nextExpiryMs() {
    return expiry.nextDueMs();
  }

  void deleteExpired() {
    for (LiveQueue due = expiry.due(office.nowMs); due != null; due = expiry.due(office.nowMs)) {
      var unused = delete(due);
    }
  }

  private static Event.Status status(long ticket, LiveQueue queue) {
    long ready = queue.state.readyMessages();
    return new Event.Status(ticket, ready, queue.state.messages() - ready, queue.consumers.size());
  }
}
