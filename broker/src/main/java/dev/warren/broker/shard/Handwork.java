package dev.warren.broker.shard;

import dev.warren.broker.message.DropReason;
import dev.warren.broker.message.Message;
import dev.warren.broker.port.Delivery;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.Request;
import dev.warren.broker.port.Request.Handling;
import dev.warren.broker.queue.Entry;
import dev.warren.broker.queue.Failures;
import dev.warren.broker.topology.Queue;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;

/**
 * What an operator does with single messages: look at them, and redrive, move, copy or delete them.
 */
final class Handwork {
  private static final long PAGE_BYTES = 1 << 20;

  private final Office office;
  private final DeliveredMarks marks;
  private final Relay relay;

  Handwork(Office office, DeliveredMarks marks, Admission admission, Outboxes outboxes) {
    this.office = office;
    this.marks = marks;
    this.relay = new Relay(office, admission, outboxes);
  }

  void browse(Peer peer, LiveQueue queue, Request.Browse request) {
    long[] ends = request.ends().length == 0 ? queue.state.ends() : request.ends();
    List<Delivery> found = new ArrayList<>();
    List<Event.State> states = new ArrayList<>();
    List<ByteBuf> pins = new ArrayList<>();
    long bytes = 0;
    Entry entry = queue.state.after(request.afterId(), ends);
    while (entry != null && found.size() < request.limit() && bytes < PAGE_BYTES) {
      Message message = office.state.message(entry);
      pin(message, pins);
      bytes += message.storedSize();
      Failures failures = queue.isStream() ? Failures.NONE : entry.failures();
      boolean redelivered =
          marks.of(queue, entry.lane()).wasDelivered(entry) || !failures.equals(Failures.NONE);
      found.add(
          new Delivery(Delivery.NO_CONSUMER, entry.id(), redelivered, failures.count(), message));
      states.add(queue.isStream() ? Event.State.READY : stateOf(entry));
      entry = queue.state.after(entry.id(), ends);
    }
    var deliveries = new Event.Deliveries(found, pins, bytes);
    peer.tell(
        new Event.Seen(
            request.ticket(),
            deliveries,
            states,
            ends,
            queue.state.messages(),
            queue.state.readyMessages(),
            entry != null),
        queue.isStream() ? office.awaitCommit() : 0);
  }

  static void pin(Message message, List<ByteBuf> pins) {
    pins.add(message.bytes().retain());
    if (message.largeBody() != null) {
      pins.add(message.largeBody());
    }
  }

  private Event.State stateOf(Entry entry) {
    if (entry.isHeld()) {
      return Event.State.UNACKED;
    }
    return entry.notBeforeMs() > office.nowMs ? Event.State.WAITING : Event.State.READY;
  }

  /** A message leaves and arrives in one group of commands, and stays if it is not taken. */
  void transfer(Peer peer, LiveQueue queue, Request.Transfer request) {
    Queue target = office.node.topology().queue(request.targetId());
    long done = 0;
    for (long id : request.messageIds()) {
      Entry entry = queue.state.find(id);
      if (entry == null || entry.isHeld()) {
        continue;
      }
      if (request.how() == Handling.DELETE) {
        office.node.drops().add(DropReason.PURGED, 1);
      } else if (target == null || !send(entry, target, request.how())) {
        continue;
      }
      if (request.how() != Handling.COPY) {
        office.commands.remove(entry);
      }
      done++;
    }
    peer.tell(new Event.Status(request.ticket(), done, 0, 0), office.awaitCommit());
  }

  private boolean send(Entry entry, Queue target, Handling how) {
    Message message = office.state.message(entry);
    Letter letter = Letter.of(message).resent();
    boolean sent =
        office.room.take(message.storedSize())
            && relay.send(
                how == Handling.REDRIVE ? Deaths.revive(letter) : letter, List.of(target), true);
    message.releaseLargeBody();
    return sent;
  }
}
