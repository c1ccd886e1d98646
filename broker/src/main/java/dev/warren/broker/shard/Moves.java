package dev.warren.broker.shard;

import dev.warren.broker.message.Message;
import dev.warren.broker.message.Notes;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.IfRefused;
import dev.warren.broker.queue.Entry;
import dev.warren.broker.queue.Failures;
import dev.warren.broker.queue.KeyHash;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.QueueDefinition;
import dev.warren.broker.topology.QueueDefinition.Move;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Empties the queues that now belong to another shard, in order, through the outbox.
 *
 * <ol>
 *   <li>While the move is <em>draining</em>, consumers are at the new shard and publishers here.
 *   <li>When little is left, publishers change over too, each behind a barrier.
 *   <li>Once nothing is held here and nothing has come for a while, the move is forgotten. Only
 *       then may these nodes be removed.
 * </ol>
 *
 * Each step is in the topology or the journal, so a new leader carries on.
 */
final class Moves {
  static final long CHECK_INTERVAL_MS = 200;

  private static final long LITTLE_LEFT = 1_000;
  private static final long QUIET_MS = 10_000;

  private static final long NOT_YET = -1;

  /** Passes once the queue has been empty, and the outbox has delivered all that it then held. */
  private static final class Barrier {
    final Peer peer;
    final long ticket;
    long outboxMark = NOT_YET;

    Barrier(Peer peer, long ticket) {
      this.peer = peer;
      this.ticket = ticket;
    }
  }

  private static final class Departure {
    final List<Barrier> barriers = new ArrayList<>();
    long lastBusyMs;
    boolean committing;

    /** A stream's consumers may have seen the offsets below this, so these must not change. */
    long seenBelow = NOT_YET;

    /**
     * Once the outbox has delivered this, the new shard has all that it needs to take publishes.
     */
    long essentialsMark = NOT_YET;
  }

  private final Office office;
  private final Outboxes outboxes;
  private final DeliveredMarks marks;
  private final Map<LiveQueue, Departure> departures = new LinkedHashMap<>();

  Moves(Office office, Outboxes outboxes, DeliveredMarks marks) {
    this.office = office;
    this.outboxes = outboxes;
    this.marks = marks;
  }

  void leave(LiveQueue queue) {
    departures.computeIfAbsent(queue, same -> new Departure()).lastBusyMs = office.nowMs;
  }

  void barrier(LiveQueue queue, Peer peer, long ticket) {
    Departure departure = departures.get(queue);
    if (departure == null) {
      peer.tell(passed(ticket));
    } else {
      departure.barriers.add(new Barrier(peer, ticket));
    }
  }

  private static Event passed(long ticket) {
    return new Event.Status(ticket, 0, 0, 0);
  }

  boolean anyUnderWay() {
    return !departures.isEmpty();
  }

  void advance() {
    if (anyUnderWay()) {
      departures.entrySet().removeIf(each -> !advance(each.getKey(), each.getValue()));
    }
  }

  /** Returns whether there is more to do. */
  private boolean advance(LiveQueue queue, Departure departure) {
    if (queue.deleted || !queue.leaving) {
      departure.barriers.forEach(barrier -> barrier.peer.tell(passed(barrier.ticket)));
      return false;
    }
    String target = queue.definition.shard();
    if (queue.definition.isDraining() && departure.seenBelow == NOT_YET) {
      departure.seenBelow = queue.isStream() ? queue.state.stream().nextOffset() : 0;
      new Belongings(office, outboxes, queue).sendFirst();
    }
    for (Entry next;
        !holdsKeys(queue)
            && outboxes.hasRoom(target)
            && (next = queue.state.firstReady()) != null; ) {
      if (!office.room.take(next.bodySize())) {
        break;
      }
      send(queue, next, target);
      departure.lastBusyMs = office.nowMs;
    }
    departure.barriers.removeIf(barrier -> tryPass(queue, barrier));

    Move move = queue.definition.move();
    if (move == null || !move.from().equals(office.shard)) {
      if (queue.state.messages() == 0 && departure.barriers.isEmpty()) {
        queue.deleted = true;
        office.queues.remove(queue.id());
        office.commands.deleteQueue(queue.id());
        return false;
      }
    } else if (move.draining()) {
      if (hasSentEssentials(queue, departure) && queue.state.readyMessages() < LITTLE_LEFT) {
        commit(queue, departure, new Move(move.from(), false));
      }
    } else if (isQuiet(departure)
        && queue.state.messages() == 0
        && outboxes.to(target).messages() == 0) {
      commit(queue, departure, null);
    }
    return true;
  }

  /** Queues leave a shard that is not replicated only while publishers are blocked. */
  private boolean isQuiet(Departure departure) {
    return !office.log.isReplicated() || office.nowMs - departure.lastBusyMs > QUIET_MS;
  }

  /** The later messages of a key must not reach another consumer while an earlier one is out. */
  private static boolean holdsKeys(LiveQueue queue) {
    return queue.keyOrder != null && queue.state.readyMessages() < queue.state.messages();
  }

  private boolean hasSentEssentials(LiveQueue queue, Departure departure) {
    if (!Belongings.any(queue)) {
      return !holdsKeys(queue);
    }
    String target = queue.definition.shard();
    Entry first = queue.isStream() ? queue.state.stream().from(0) : null;
    if (departure.essentialsMark == NOT_YET
        && (first == null || first.sequence() >= departure.seenBelow)) {
      if (queue.isStream()) {
        new Belongings(office, outboxes, queue).sendNextOffset(departure.seenBelow);
      }
      departure.essentialsMark = outboxes.mark(target);
    }
    return !holdsKeys(queue)
        && departure.essentialsMark != NOT_YET
        && outboxes.hasDelivered(target, departure.essentialsMark);
  }

  private boolean tryPass(LiveQueue queue, Barrier barrier) {
    String target = queue.definition.shard();
    if (barrier.outboxMark == NOT_YET && queue.state.readyMessages() == 0) {
      barrier.outboxMark = outboxes.mark(target);
    }
    boolean passes =
        barrier.outboxMark != NOT_YET && outboxes.hasDelivered(target, barrier.outboxMark);
    if (passes) {
      barrier.peer.tell(passed(barrier.ticket));
    }
    return passes;
  }

  private void send(LiveQueue queue, Entry entry, String target) {
    Message message = office.state.message(entry);
    FieldTable history =
        queue.isStream()
            ? FieldTable.builder()
                .put("offset", entry.sequence())
                .put("time", entry.timeMs())
                .build()
            : historyOf(queue, entry);
    office.commands.remove(entry);
    Letter letter = Letter.of(message).noting(Notes.MOVED, FieldValue.of(history));
    outboxes.add(target, letter, List.of(queue.id()), IfRefused.TELL);
    message.releaseLargeBody();
  }

  private FieldTable historyOf(LiveQueue queue, Entry entry) {
    Failures failures = entry.failures();
    return FieldTable.builder()
        .put("deadline", entry.deadlineMs())
        .put("not-before", entry.notBeforeMs())
        .put("failures", failures.count())
        .put("blamed", failures.blamed())
        .put("suspect", failures.suspect() || marks.of(queue, entry.lane()).wasDelivered(entry))
        .build();
  }

  /** Enqueues a moved message with its history, if that is what this is. It was admitted before. */
  static boolean arrive(Office office, Admission admission, LiveQueue queue, Message message) {
    if (!(message.notes().get(Notes.MOVED) instanceof FieldValue.Table moved)) {
      return false;
    }
    FieldTable history = moved.value();
    String part = history.text(Belongings.PART);
    KeyHash id = Duplicates.idOf(queue, message);
    Duplicates duplicates = admission.duplicates;
    if (id != null
        && duplicates.isRecent(queue, message.timeMs())
        && !duplicates.isRepeat(queue, id)) {
      duplicates.remember(queue, id, message.timeMs());
    }
    if (part != null) {
      Belongings.take(office, admission, queue, part, message);
    } else if (queue.isStream()) {
      if (number(history, "offset") > queue.state.stream().nextOffset()) {
        office.commands.skip(queue.id(), number(history, "offset"));
      }
      admission.append(queue, message, number(history, "time"));
      queue.stream().ownFrom = queue.state.stream().nextOffset();
    } else {
      enqueue(office, admission, queue, message, history);
    }
    office.changed(queue);
    return true;
  }

  private static void enqueue(
      Office office, Admission admission, LiveQueue queue, Message message, FieldTable history) {
    int priority = queue.priorityOf(message);
    admission.enqueue(queue.id(), message, priority, true, number(history, "deadline"));
    Failures failures =
        new Failures(
            (int) number(history, "failures"),
            (int) number(history, "blamed"),
            FieldValue.of(true).equals(history.get("suspect")));
    if (!failures.equals(Failures.NONE)) {
      office.commands.failed(queue.state.newest(priority), failures, number(history, "not-before"));
    }
  }

  private static long number(FieldTable history, String key) {
    return Objects.requireNonNull(history.number(key));
  }

  private void commit(LiveQueue queue, Departure departure, @Nullable Move next) {
    if (!departure.committing) {
      departure.committing = true;
      QueueDefinition now = queue.definition;
      var unused =
          office
              .node
              .topologyLog()
              .commit(new Change.AdvanceMove(now.id(), now.shard(), next))
              .whenCompleteAsync((done, failure) -> departure.committing = false, office.later);
    }
  }
}
