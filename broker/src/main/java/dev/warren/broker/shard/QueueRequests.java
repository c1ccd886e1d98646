package dev.warren.broker.shard;

import dev.warren.broker.message.DropReason;
import dev.warren.broker.port.ConsumerSpec;
import dev.warren.broker.port.Delivery;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.Event.Refusal;
import dev.warren.broker.port.Reading;
import dev.warren.broker.port.Request;
import dev.warren.broker.queue.Entry;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Queue;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The life of a queue and of its consumers: define, subscribe, inspect, purge, delete. */
final class QueueRequests {
  private final Office office;
  private final Dispatcher dispatcher;
  private final Moves moves;
  private final Handwork handwork;
  private final StreamRequests streams;
  private final PreparedSettlements prepared;
  private final Reservations reservations;
  private final QueueExpiry expiry = new QueueExpiry();

  /** Gone from this shard, and not yet from the topology. */
  private final Set<Long> deleting = new HashSet<>();

  QueueRequests(
      Office office,
      Dispatcher dispatcher,
      Moves moves,
      Handwork handwork,
      StreamRequests streams,
      PreparedSettlements prepared) {
    this.prepared = prepared;
    this.reservations = new Reservations(office);
    this.streams = streams;
    this.handwork = handwork;
    this.office = office;
    this.dispatcher = dispatcher;
    this.moves = moves;
  }

  /** Takes up a queue, or follows a change to it. */
  void define(Queue queue) {
    LiveQueue live = office.queues.get(queue.id());
    if (live != null) {
      if (live.settings.expiresMs() != queue.settings().expiresMs() || live.leaving) {
        // A new policy gives the queue its full time, not what is left of it.
        live.lastUsedMs = office.nowMs;
      }
      follow(queue, live);
    } else if (queue.concerns(office.shard)) {
      takeUp(queue);
    }
  }

  /** The queue of this id. If it has moved away, it is taken up again to pass messages on. */
  @Nullable LiveQueue find(long queueId) {
    LiveQueue live = office.queues.get(queueId);
    if (live != null) {
      return live;
    }
    Queue known = office.node.topology().queue(queueId);
    return known == null || deleting.contains(queueId) ? null : takeUp(known);
  }

  private LiveQueue takeUp(Queue queue) {
    LiveQueue live = new LiveQueue(queue, office.state.queue(queue.id()), office.nowMs);
    office.queues.put(queue.id(), live);
    if (!live.isStream()) {
      LinkConsumers.holdClaimed(live.state);
    }
    prepared.takeUp(live);
    follow(queue, live);
    return live;
  }

  private void follow(Queue queue, LiveQueue live) {
    live.definition = queue.definition();
    live.settings = queue.settings();
    live.paused = queue.isPaused();
    live.leaving = !live.definition.shard().equals(office.shard);
    Placeholders.removeIfMoveEnded(office, live);
    for (Consumer consumer : List.copyOf(live.consumers.all())) {
      live.consumers.offer(consumer);
      sendOnIfLeaving(consumer);
    }
    if (live.leaving) {
      dispatcher.links.releaseUnattended(live);
      moves.leave(live);
    }
    expiry.reconsider(live);
    office.changed(live);
    if (live.state.remembersIds()) {
      office.watch(live);
    }
  }

  private void sendOnIfLeaving(Consumer consumer) {
    if (consumer.queue.leaving) {
      dispatcher.links.giveUp(consumer);
      if (consumer.reading != null) {
        dispatcher.readers.announce(consumer, true);
      }
      consumer.cancel();
      // A link finishes with this shard's numbers before it takes the next one's.
      int id = consumer.spec.id();
      consumer.peer.tell(consumer.spec.isLink() ? new Event.Cancelled(id) : new Event.Moved(id));
    }
  }

  void restore(Peer peer, Request.Restore request) {
    LiveQueue queue = find(request.queueId());
    ConsumerSpec spec = request.consumer();
    // A link subscribes again, and so learns where its numbers stand.
    Consumer consumer =
        queue != null && spec != null && !spec.isLink() && queue.consumers.admits(spec.exclusive())
            ? peer.subscribe(queue, spec)
            : null;
    if (queue != null) {
      prepared.heldAgain(queue, request.held());
      if (!queue.isStream()) {
        holdAgain(queue, request.held(), consumer);
      }
    }
    if (consumer == null) {
      if (spec != null) {
        peer.tell(new Event.Cancelled(spec.id()));
      } else if (queue != null && request.consumerId() != Delivery.NO_CONSUMER) {
        restoreDeparted(peer, queue, request);
      }
      return;
    } else if (consumer.reading != null) {
      dispatcher.readers.restore(consumer, request.held());
      if (consumer.cancelled) {
        return;
      }
    }
    consumer.held = request.held().length;
    // One that holds messages was the active one, whatever the clocks of the nodes say.
    consumer.sinceMs = consumer.held > 0 ? 0 : request.sinceMs();
    consumer.window.held += consumer.held;
    admit(consumer);
  }

  /** A single active consumer that had cancelled is still waited for, unless it was a link. */
  private static void restoreDeparted(Peer peer, LiveQueue queue, Request.Restore request) {
    if (queue.settings.singleActiveConsumer()
        && request.held().length > 0
        && !queue.state.isClaimed(request.held()[0])) {
      int id = request.consumerId();
      // Channels and consumers share one series of ids, so this names no real channel.
      Consumer departed =
          peer.subscribe(
              queue, new ConsumerSpec(id, id, false, false, 0, 0, 0, ConsumerSpec.NO_LINK, null));
      departed.cancelled = true;
      departed.held = request.held().length;
      departed.window.held = departed.held;
      queue.consumers.awaitSettlement(departed);
    }
  }

  private static void holdAgain(LiveQueue queue, long[] ids, @Nullable Consumer holder) {
    for (long id : ids) {
      Entry entry = queue.state.find(id);
      if (entry != null && !entry.isHeld()) {
        entry.hold();
      }
      if (entry != null && queue.keyOrder != null) {
        queue.keyOrder.heldBy(entry, holder);
      }
    }
  }

  private void admit(Consumer consumer) {
    consumer.queue.consumers.add(consumer);
    expiry.used(consumer.queue, office.nowMs);
    office.changed(consumer.queue);
    sendOnIfLeaving(consumer);
  }

  void forget(long queueId) {
    deleting.remove(queueId);
    LiveQueue queue = office.queues.remove(queueId);
    if (queue == null) {
      return;
    }
    queue.deleted = true;
    for (Consumer consumer : List.copyOf(queue.consumers.all())) {
      consumer.dismiss();
    }
    expiry.reconsider(queue);
    office.node.drops().add(DropReason.QUEUE_DELETED, queue.messages());
    office.commands.deleteQueue(queueId);
  }

  void serve(Peer peer, Request.ToQueue request) {
    LiveQueue queue = find(request.queueId());
    long ticket = request.ticket();
    if (queue == null) {
      peer.tell(new Event.Refused(ticket, Refusal.GONE));
    } else if (request instanceof Request.ToStream toStream) {
      peer.tell(streams.answer(queue, toStream), office.awaitCommit());
    } else if (request instanceof Request.Get get) {
      expiry.used(queue, office.nowMs);
      dispatcher.links.releaseUnattended(queue);
      dispatcher.get(queue, peer, ticket, get.noAck());
    } else if (request instanceof Request.Subscribe subscribe) {
      subscribe(peer, queue, subscribe);
    } else if (request instanceof Request.Unsubscribe unsubscribe) {
      unsubscribe(peer, queue, unsubscribe);
    } else if (request instanceof Request.Inspect inspect) {
      if (inspect.isUse()) {
        expiry.used(queue, office.nowMs);
      }
      peer.tell(
          queue.isStream()
              ? Readers.seenBy(peer, queue, status(ticket, queue))
              : status(ticket, queue));
    } else if (request instanceof Request.IsAnyoneIdle) {
      peer.tell(new Event.Idle(ticket, queue.hasIdleConsumer()));
    } else if (request instanceof Request.Browse browse) {
      handwork.browse(peer, queue, browse);
    } else if (request instanceof Request.Reserve reserve) {
      peer.tell(reservations.reserve(peer, queue, reserve));
    } else if (request instanceof Request.Prepare prepare) {
      prepared.prepare(peer, queue, prepare);
    } else if (request instanceof Request.Barrier) {
      moves.afterPassingOn(queue, () -> peer.tell(new Event.Status(ticket, 0, 0, 0)));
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

  Event.Status purge(LiveQueue queue, Request.Purge request) {
    dispatcher.links.releaseUnattended(queue);
    Event.Status before = status(request.ticket(), queue);
    office.node.drops().add(DropReason.PURGED, before.ready());
    office.commands.removeReady(queue.state);
    return before;
  }

  private void subscribe(Peer peer, LiveQueue queue, Request.Subscribe request) {
    Reading reading = request.consumer().reading();
    if (reading != null && !Readers.mayAttach(queue, reading)) {
      peer.tell(new Event.Refused(request.ticket(), Refusal.NAME_OF_ANOTHER));
      return;
    }
    Consumer former = LinkConsumers.consumerOf(queue, request.consumer().link());
    if (former != null) {
      // Its link has given that connection up, which may take this node much longer to notice.
      former.superseded = true;
      former.dismiss();
    }
    boolean exclusive = request.consumer().exclusive();
    if (!queue.consumers.admits(exclusive)
        || (exclusive && queue.settings.singleActiveConsumer())) {
      peer.tell(new Event.Refused(request.ticket(), Refusal.IN_EXCLUSIVE_USE));
      return;
    }

    if (reading != null && !Readers.hasRoomFor(queue, Reader.nameOf(reading))) {
      peer.tell(new Event.Refused(request.ticket(), Refusal.TOO_MANY_NAMES));
      return;
    }
    Consumer consumer = peer.subscribe(queue, request.consumer());
    if (reading == null) {
      peer.tell(status(request.ticket(), queue));
    } else {
      dispatcher.readers.place(consumer);
      dispatcher.readers.keepPlace(consumer);
      // Once it is told that it has subscribed, no crash may lose where it started.
      peer.tell(status(request.ticket(), queue), reading.name() == null ? 0 : office.awaitCommit());
      dispatcher.readers.announce(consumer, false);
    }
    if (consumer.spec.isLink()) {
      dispatcher.links.attach(consumer);
    } else {
      dispatcher.links.releaseUnattended(queue);
    }
    admit(consumer);
  }

  private void unsubscribe(Peer peer, LiveQueue queue, Request.Unsubscribe request) {
    Consumer consumer = peer.consumers.get(request.consumerId());
    if (consumer != null && !consumer.cancelled) {
      if (request.why() == Request.Departure.CANCELLED
          || request.why() == Request.Departure.WITHDRAWN) {
        dispatcher.links.giveUp(consumer);
      }
      consumer.cancel();
      expiry.used(queue, office.nowMs);
      office.changed(queue);
      if (queue.definition.autoDelete()
          && queue.consumers.size() == 0
          && request.why() != Request.Departure.SHUTDOWN
          && request.why() != Request.Departure.WITHDRAWN) {
        deleteAndAnswer(peer, queue, request.ticket());
        return;
      }
    }
    peer.tell(status(request.ticket(), queue));
  }

  private void deleteAndAnswer(Peer peer, LiveQueue queue, long ticket) {
    Event.Status before = status(ticket, queue);
    var unused = delete(queue).whenCompleteAsync((done, e) -> peer.tell(before), office.later);
  }

  /** The shard goes first, since only it can test a condition and act on it in one step. */
  private CompletableFuture<Void> delete(LiveQueue queue) {
    forget(queue.id());
    deleting.add(queue.id());
    return office
        .stillInOffice()
        .thenCompose(sure -> office.node.topologyLog().commit(new Change.RemoveQueue(queue.id())));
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
    return new Event.Status(
        ticket, queue.state.readyMessages(), queue.unacked(), queue.consumers.size());
  }
}
