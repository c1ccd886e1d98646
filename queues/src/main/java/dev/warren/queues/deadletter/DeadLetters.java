package dev.warren.queues.deadletter;

import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.queues.definition.DeclaredQueue;
import dev.warren.queues.definition.Overflow;
import dev.warren.queues.definition.QueueCatalog;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.journal.DiskSpace;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.message.DropCounts;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import dev.warren.queues.outbox.Letter;
import dev.warren.queues.outbox.LetterSender;
import dev.warren.queues.request.IfRefused;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.Failures;
import dev.warren.queues.state.ShardState;
import dev.warren.queues.trail.TrailStep;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Removes expired, rejected and overflowing messages from queues, and dead-letters, parks or drops
 * them. It also releases delayed messages. Removal and sending are in one group of commands, so a
 * crash neither loses nor doubles a message.
 */
public final class DeadLetters {
  /** How often one message may be refused and dead-lettered again in a single move. */
  private static final int MAX_CHAIN = 3;

  /**
   * A message dead-lettered from more queues than this in a row counts as a cycle, which bounds its
   * stored trail.
   */
  private static final int MAX_TRAIL = 256;

  private record Stalled(LiveQueue queue, long messageId, DropReason reason) {}

  private final StepClock clock;
  private final QueueCatalog catalog;
  private final ShardState state;
  private final Commands commands;
  private final DiskSpace disk;
  private final DropCounts drops;
  private final DropCounts deadLettered;
  private final LetterSender letters;
  private final Parking parking;

  private final LetterSender.Refusals refusals = this::refusedInRelay;

  /** Messages that wait to be dead-lettered, because the disk has no room for their copies. */
  private final Deque<Stalled> stalled = new ArrayDeque<>();

  private int chain;

  public DeadLetters(
      StepClock clock,
      QueueCatalog catalog,
      ShardState state,
      Commands commands,
      DiskSpace disk,
      DropCounts drops,
      DropCounts deadLettered,
      LetterSender letters,
      Parking parking) {
    this.clock = clock;
    this.catalog = catalog;
    this.state = state;
    this.commands = commands;
    this.disk = disk;
    this.drops = drops;
    this.deadLettered = deadLettered;
    this.letters = letters;
    this.parking = parking;
  }

  /** Returns the next message to deliver, after dead-lettering the expired ones before it. */
  public @Nullable Entry nextUnexpired(LiveQueue queue, long expiredByMs) {
    Entry entry = queue.nextToDeliver();
    while (entry != null && entry.deadlineMs() <= expiredByMs) {
      deadLetter(queue, entry, DropReason.EXPIRED);
      entry = queue.nextToDeliver();
    }
    return entry;
  }

  public void deadLetter(LiveQueue queue, Entry entry, DropReason reason) {
    boolean sentOn =
        queue.isDelay()
            || queue.settings.deadLetterExchange() != null
            || (reason == DropReason.DELIVERY_LIMIT && mayPark(queue, entry.persistent()));
    if (!sentOn) {
      // What falls out of an exchange's history was only a spare copy.
      drops.add(reason, queue.definition.role() == QueueDefinition.Role.HISTORY ? 0 : 1);
      commands.remove(entry);
      commands.trail().left(queue.state, entry.id(), TrailStep.DROPPED, reason);
      return;
    }
    Message message = state.message(entry);
    if (disk.take(message.storedSize())) {
      boolean persistent = entry.persistent() || message.persistent();
      Failures failures = entry.failures();
      int failed =
          failures.count()
              - failures.released()
              + (reason == DropReason.REJECTED && queue.countsFailures() ? 1 : 0);
      commands.passingOn(entry);
      // The segment stays mapped until a checkpoint, so the message can still be read.
      commands.remove(entry);
      if (queue.isDelay()) {
        release(queue, Letter.of(message));
        commands.trail().left(queue.state, entry.id(), TrailStep.RELEASED, null);
      } else {
        TrailStep outcome =
            send(queue, Letter.of(message).withMoreFailures(failed), reason, persistent);
        commands.trail().left(queue.state, entry.id(), outcome, reason);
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
  public void refused(LiveQueue queue, Message message, DropReason reason, boolean park) {
    if (park) {
      commands.relaying();
    }
    if (refusedInRelay(queue, message, reason)) {
      return;
    }
    boolean parks = park && mayPark(queue, true);
    commands
        .trail()
        .refused(
            queue.state,
            queue.definition,
            queue.vhostId,
            message,
            parks ? TrailStep.PARKED : TrailStep.DROPPED,
            reason);
    if (parks) {
      parking.park(queue, Letter.of(message), Parking.REFUSED);
    } else {
      drops.add(reason, 1);
    }
  }

  /**
   * Dead-letters a refused message under {@code reject-publish-dlx}, and returns whether it did.
   */
  private boolean refusedInRelay(LiveQueue queue, Message message, DropReason reason) {
    if (queue.settings.overflow() != Overflow.REJECT_PUBLISH_DLX
        || queue.settings.deadLetterExchange() == null
        || reason != DropReason.MAXLEN
        || chain >= MAX_CHAIN) {
      return false;
    }
    chain++;
    TrailStep outcome =
        send(queue, Letter.of(message), reason, queue.persists(message) || message.persistent());
    commands
        .trail()
        .refused(queue.state, queue.definition, queue.vhostId, message, outcome, reason);
    chain--;
    return true;
  }

  /** Returns what has become of it. */
  private TrailStep send(LiveQueue from, Letter original, DropReason reason, boolean persistent) {
    Letter dead = DeathHeaders.record(original, from.definition.name(), reason, clock.nowMs());
    String exchange = from.settings.deadLetterExchange();
    boolean park = mayPark(from, persistent);
    String key = from.settings.deadLetterRoutingKey();
    String fault = exchange == null ? Parking.NO_EXCHANGE_SET : Parking.NO_ROUTE;
    // An argument or policy can hold a longer name than an address can.
    if (exchange != null
        && Octets.fitsShortString(exchange)
        && (key == null || Octets.fitsShortString(key))) {
      Letter letter = DeathHeaders.readdress(dead, exchange, key);
      var routed = route(from, exchange, letter);
      if (routed == null) {
        deadLettered.add(reason, 1);
        return mayPark(from, true) ? TrailStep.PARKED : TrailStep.DROPPED;
      }
      List<String> trail = Notes.texts(letter.notes().get(Notes.TRAIL));
      var queues = routed.stream().filter(q -> !closesCycle(q, trail)).toList();
      if (letters.send(letter, queues, park ? IfRefused.PARK : IfRefused.TELL, refusals)) {
        deadLettered.add(reason, 1);
        return TrailStep.DEAD_LETTERED;
      }
      fault =
          routed.isEmpty() ? Parking.NO_ROUTE : queues.isEmpty() ? Parking.CYCLE : Parking.REFUSED;
    }
    if (park) {
      deadLettered.add(reason, 1);
      parking.park(from, dead, fault);
      return TrailStep.PARKED;
    }
    drops.add(reason, 1);
    return TrailStep.DROPPED;
  }

  /**
   * Whether the message has been in this queue before. A delayed exchange's hidden queue is exempt,
   * since a real queue may share its name.
   */
  private static boolean closesCycle(DeclaredQueue queue, List<String> trail) {
    return trail.size() > MAX_TRAIL
        || (queue.definition().role() != QueueDefinition.Role.DELAY
            && trail.contains(queue.name()));
  }

  /**
   * Routes a delayed message that is due. Its {@code x-delay} is negated to show that it has
   * waited.
   */
  private void release(LiveQueue delayQueue, Letter waiting) {
    long delayMs = Message.delayMs(waiting.content().properties());
    Letter letter = waiting.withHeaders(waiting.headers().with("x-delay", FieldValue.of(-delayMs)));
    String exchange = delayQueue.definition.name();
    Letter toPark = letter.noting(Notes.RELEASED_FROM, FieldValue.of(exchange));
    var queues = route(delayQueue, exchange, toPark);
    if (queues == null || letters.send(letter, queues, IfRefused.PARK, refusals)) {
      return;
    }
    if (!queues.isEmpty()) {
      parking.park(delayQueue, letter, Parking.REFUSED);
    } else if (letter.notes().get(Notes.CROSSED) == null) {
      parking.park(delayQueue, toPark, Parking.NO_ROUTE);
    }
  }

  /**
   * Returns the letter's queues, or null if it breaks a contract and was parked or dropped instead.
   */
  private @Nullable List<? extends DeclaredQueue> route(
      LiveQueue from, String exchange, Letter letter) {
    QueueCatalog.Routed routed =
        catalog.route(
            from.definition,
            from.vhostId,
            exchange,
            letter.address(),
            letter.keys(),
            letter.content(),
            clock.nowMs());
    if (routed.violation() == null) {
      return routed.queues();
    } else if (mayPark(from, true)) {
      parking.park(from, letter, routed.violation());
    } else {
      drops.add(DropReason.UNROUTABLE, 1);
    }
    return null;
  }

  /**
   * Only persistent messages are parked. One that leaves the parked queue does so at an operator's
   * request, and must not come back.
   */
  private static boolean mayPark(LiveQueue from, boolean persistent) {
    return persistent && !from.definition.name().equals(QueueDefinition.PARKED_QUEUE);
  }

  public boolean isStalled() {
    return !stalled.isEmpty();
  }

  public void retryStalled() {
    for (int left = stalled.size(); left > 0 && disk.take(Message.CHUNK_BYTES); left--) {
      Stalled next = stalled.removeFirst();
      Entry entry = next.queue.deleted ? null : next.queue.state.find(next.messageId);
      if (entry != null) {
        deadLetter(next.queue, entry, next.reason);
      }
    }
  }

  /** Passes what has been parked on to the parked queues of its virtual hosts. */
  public void sendParked() {
    parking.drain(refusals);
  }
}
