package dev.warren.broker.shard;

import dev.warren.broker.message.DropReason;
import dev.warren.broker.message.Message;
import dev.warren.broker.port.Delivery;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.Request;
import dev.warren.broker.port.Request.Handling;
import dev.warren.broker.port.Room;
import dev.warren.broker.queue.Entry;
import dev.warren.broker.queue.Failures;
import dev.warren.broker.topology.Queue;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What an operator does with single messages: look at them, and redrive, move, copy or delete them.
 */
final class Handwork {
  private static final long PAGE_BYTES = 1 << 20;

  private final Office office;
  private final DeliveredMarks marks;
  private final Relay relay;

  Handwork(Office office, DeliveredMarks marks, Relay relay) {
    this.office = office;
    this.marks = marks;
    this.relay = relay;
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

  /** A message leaves and arrives in one group of commands. One that has no room stays. */
  Event.Transferred transfer(LiveQueue queue, Request.Transfer request) {
    List<Queue> targets =
        request.targetIds().stream()
            .map(office.node.topology()::queue)
            .filter(Objects::nonNull)
            .toList();
    Event.Obstacle obstacle =
        targets.size() < request.targetIds().size() ? Event.Obstacle.TARGET_GONE : null;
    Room room = request.room();
    int done = 0;
    int held = 0;
    int gone = 0;
    int tooLarge = 0;
    for (int i = 0; i < request.messageIds().length && obstacle == null; i++) {
      Entry entry = queue.state.find(request.messageIds()[i]);
      if (entry == null) {
        gone++;
      } else if (entry.isHeld()) {
        held++;
      } else {
        obstacle = handle(entry, targets, room, request);
        if (obstacle == null) {
          room = room.minus(Room.forOne(entry.bodySize()));
          done++;
          if (request.how() != Handling.COPY) {
            office.commands.remove(entry);
          }
        } else if (obstacle == Event.Obstacle.TOO_LARGE) {
          tooLarge++;
          obstacle = null;
        }
      }
    }
    office.changed(queue);
    return new Event.Transferred(request.ticket(), done, held, gone, tooLarge, obstacle);
  }

  private Event.@Nullable Obstacle handle(
      Entry entry, List<Queue> targets, Room room, Request.Transfer request) {
    return switch (request.how()) {
      case DELETE -> {
        office.node.drops().add(DropReason.PURGED, 1);
        yield null;
      }
      case REDRIVE -> relay.copy(entry, targets, room, letter -> Deaths.revive(letter.resent()));
      // It has never entered these queues, so their de-duplication applies.
      case REROUTE ->
          relay.copy(entry, targets, room, letter -> Parking.unparked(letter, request.notes()));
      case MOVE, COPY -> relay.copy(entry, targets, room, Letter::resent);
    };
  }
}
