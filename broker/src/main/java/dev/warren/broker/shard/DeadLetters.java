package dev.warren.broker.shard;

import static dev.warren.broker.policy.QueueArguments.fitsShortString;

import dev.warren.broker.contract.Contract;
import dev.warren.broker.contract.Violation;
import dev.warren.broker.message.DropReason;
import dev.warren.broker.message.Message;
import dev.warren.broker.message.Notes;
import dev.warren.broker.policy.Overflow;
import dev.warren.broker.policy.Policies;
import dev.warren.broker.port.IfRefused;
import dev.warren.broker.queue.Entry;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.QueueDefinition;
import dev.warren.broker.topology.Routing;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.FieldValue;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes messages out of queues unconsumed, and sends them where they should go next. Removal and
 * sending are in one group of commands, so a crash neither loses nor doubles a message.
 */
final class DeadLetters {
  /** How often one message may be refused and dead-lettered again in a single move. */
  private static final int LONGEST_CHAIN = 3;

  /** Dying in more queues than this in a row counts as a cycle, which bounds the stored trail. */
  private static final int LONGEST_TRAIL = 256;

  private record Stalled(LiveQueue queue, long messageId, DropReason reason) {}

  private final Office office;
  private final Relay relay;
  private final Parking parking;

  /** Held back, because the disk has no room for their copies. */
  private final Deque<Stalled> stalled = new ArrayDeque<>();

  private int chain;

  DeadLetters(Office office, Admission admission, Outboxes outboxes) {
    this.office = office;
    this.relay = new Relay(office, admission, outboxes, this::refusedInRelay);
    this.parking = new Parking(office, admission, relay);
  }

  /** The next message to deliver, once the expired ones before it are buried. */
  @Nullable Entry nextUnexpired(LiveQueue queue, long expiredByMs) {
    Entry entry = queue.nextToDeliver();
    while (entry != null && entry.deadlineMs() <= expiredByMs) {
      bury(queue, entry, DropReason.EXPIRED);
      entry = queue.nextToDeliver();
    }
    return entry;
  }

  void bury(LiveQueue queue, Entry entry, DropReason reason) {
    boolean sentOn =
        queue.isDelay()
            || queue.settings.deadLetterExchange() != null
            || (reason == DropReason.DELIVERY_LIMIT && mayPark(queue, entry.persistent()));
    if (!sentOn) {
      office.node.drops().add(reason, 1);
      office.commands.remove(entry);
      return;
    }
    Message message = office.state.message(entry);
    if (office.room.take(message.storedSize())) {
      boolean persistent = entry.persistent() || message.persistent();
      // The segment stays mapped until a checkpoint, so the message can still be read.
      office.commands.remove(entry);
      if (queue.isDelay()) {
        release(queue, Letter.of(message));
      } else {
        send(queue, Letter.of(message), reason, persistent);
      }
    } else {
      if (!entry.isHeld()) {
        entry.hold();
      }
      stalled.add(new Stalled(queue, entry.id(), reason));
    }
    message.releaseLargeBody();
  }

  /**
   * Deals with a message that a queue did not take.
   *
   * @param park whether it is a dead letter, which has no publisher to tell
   */
  void refused(LiveQueue queue, Message message, DropReason reason, boolean park) {
    if (refusedInRelay(queue, message, reason)) {
      return;
    }
    if (park && mayPark(queue, true)) {
      parking.park(queue.definition.vhost(), Letter.of(message), Parking.REFUSED);
    } else {
      office.node.drops().add(reason, 1);
    }
  }

  /** Returns whether the queue's own dead-letter exchange has taken over. */
  private boolean refusedInRelay(LiveQueue queue, Message message, DropReason reason) {
    if (queue.settings.overflow() != Overflow.REJECT_PUBLISH_DLX
        || queue.settings.deadLetterExchange() == null
        || reason != DropReason.MAXLEN
        || chain >= LONGEST_CHAIN) {
      return false;
    }
    chain++;
    send(queue, Letter.of(message), reason, queue.persists(message) || message.persistent());
    chain--;
    return true;
  }

  private void send(LiveQueue from, Letter original, DropReason reason, boolean persistent) {
    Letter dead = Deaths.record(original, from.definition.name(), reason, office.nowMs);
    String exchange = from.settings.deadLetterExchange();
    boolean park = mayPark(from, persistent);
    String key = from.settings.deadLetterRoutingKey();
    String fault = exchange == null ? Parking.NO_EXCHANGE_SET : Parking.NO_ROUTE;
    // Arguments and policies hold long strings, and an address does not.
    if (exchange != null && fitsShortString(exchange) && (key == null || fitsShortString(key))) {
      Letter letter = Deaths.readdress(dead, exchange, key);
      List<Queue> routed = route(from, exchange, letter);
      if (routed == null) {
        office.node.counters().deadLetters().add(reason, 1);
        return;
      }
      List<String> trail = Notes.texts(letter.notes().get(Notes.TRAIL));
      List<Queue> queues = routed.stream().filter(q -> !closesCycle(q, trail)).toList();
      if (relay.send(letter, queues, park ? IfRefused.PARK : IfRefused.TELL)) {
        office.node.counters().deadLetters().add(reason, 1);
        return;
      }
      fault =
          routed.isEmpty() ? Parking.NO_ROUTE : queues.isEmpty() ? Parking.CYCLE : Parking.REFUSED;
    }
    if (park) {
      office.node.counters().deadLetters().add(reason, 1);
      parking.park(from.definition.vhost(), dead, fault);
    } else {
      office.node.drops().add(reason, 1);
    }
  }

  /** A delayed exchange's hidden queue has the exchange's name, which a real queue may share. */
  private static boolean closesCycle(Queue queue, List<String> trail) {
    return trail.size() > LONGEST_TRAIL
        || (queue.definition().role() != QueueDefinition.Role.DELAY
            && trail.contains(queue.name()));
  }

  /** Routes a delayed message whose time has come. A negative delay shows that it has waited. */
  private void release(LiveQueue delayQueue, Letter waiting) {
    long delayMs = Routing.delayMs(waiting.content().properties());
    Letter letter = waiting.withHeaders(waiting.headers().with("x-delay", FieldValue.of(-delayMs)));
    String exchange = delayQueue.definition.name();
    Letter toPark = letter.noting(Notes.RELEASED_FROM, FieldValue.of(exchange));
    List<Queue> queues = route(delayQueue, exchange, toPark);
    if (queues == null || relay.send(letter, queues, IfRefused.PARK)) {
      return;
    }
    if (!queues.isEmpty()) {
      parking.park(delayQueue.definition.vhost(), letter, Parking.REFUSED);
    } else if (letter.notes().get(Notes.CROSSED) == null) {
      parking.park(delayQueue.definition.vhost(), toPark, Parking.NO_ROUTE);
    }
  }

  /** Null if the letter breaks a contract on its way, and has been parked instead. */
  private @Nullable List<Queue> route(LiveQueue from, String exchangeName, Letter letter) {
    VirtualHost vhost = office.node.topology().vhost(from.definition.vhost());
    Exchange exchange = vhost == null ? null : vhost.exchange(exchangeName);
    if (vhost == null || exchange == null) {
      return List.of();
    }
    // Sites that dead-lettered to each other could pass a message round for ever.
    Routing routing =
        Routing.local(List.of(exchange), vhost, letter.keys(), letter.content().properties());
    // A delayed message has met its own exchange's contracts on the way in.
    List<Contract> contracts =
        routing.contracts().stream()
            .filter(
                contract -> !from.isDelay() || !contract.terms().exchange().equals(exchangeName))
            .toList();
    Violation violation =
        contracts.isEmpty()
            ? null
            : Contract.inspect(contracts, letter.address(), letter.content(), office.nowMs);
    if (violation == null) {
      return routing.queues();
    } else if (mayPark(from, true)) {
      parking.park(vhost.name(), letter, violation);
    } else {
      office.node.drops().add(DropReason.UNROUTABLE, 1);
    }
    return null;
  }

  /** What leaves the parked queue does so on an operator's word, and must not come back. */
  private static boolean mayPark(LiveQueue from, boolean persistent) {
    return persistent && !from.definition.name().equals(Policies.PARKED_QUEUE);
  }

  boolean isStalled() {
    return !stalled.isEmpty();
  }

  void retryStalled() {
    for (int left = stalled.size(); left > 0 && office.room.take(Message.CHUNK_BYTES); left--) {
      Stalled next = stalled.removeFirst();
      Entry entry = next.queue.deleted ? null : next.queue.state.find(next.messageId);
      if (entry != null) {
        bury(next.queue, entry, next.reason);
      }
    }
  }

  Parking parking() {
    return parking;
  }
}
