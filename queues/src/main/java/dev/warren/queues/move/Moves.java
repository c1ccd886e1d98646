package dev.warren.queues.move;

import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.concurrent.Futures;
import dev.warren.queues.definition.QueueCatalog;
import dev.warren.queues.definition.QueueDefinition.Move;
import dev.warren.queues.journal.CommitLog;
import dev.warren.queues.journal.DiskSpace;
import dev.warren.queues.live.DeliveredMarks;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.Placeholders;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import dev.warren.queues.outbox.Letter;
import dev.warren.queues.outbox.Outboxes;
import dev.warren.queues.request.IfRefused;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.Claim;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.Failures;
import dev.warren.queues.state.QueueState;
import dev.warren.queues.state.ShardState;
import dev.warren.queues.trail.TrailStep;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The sending side of a queue's move between shards: it passes the queue's messages to the new
 * shard, in order, through an outbox.
 *
 * <ol>
 *   <li>While the move is <em>draining</em>, consumers use the new shard and publishers this one.
 *   <li>When little is left, publishers switch too, each after its earlier messages have arrived.
 *   <li>Once nothing is held here and nothing has come for a while, the move ends. Only then may
 *       this shard's nodes be removed.
 * </ol>
 *
 * A message that a consumer holds stays here, and the new shard gets {@link Placeholders a
 * placeholder}. Each step is in the topology or the journal, so a new leader carries on.
 */
public final class Moves {
  public static final long CHECK_INTERVAL_MS = 200;
  private static final long SWITCH_BELOW_MESSAGES = 1_000;
  private static final long QUIET_MS = 10_000;
  private static final long NOT_YET = -1;

  /**
   * A task that runs once the queue has been empty, and the outbox has delivered all that it then
   * held.
   */
  private static final class Barrier {
    final Runnable task;
    long outboxMark = NOT_YET;

    Barrier(Runnable task) {
      this.task = task;
    }
  }

  private static final class Departure {
    final List<Barrier> barriers = new ArrayList<>();
    long lastBusyMs;
    boolean committing;

    /**
     * Whether every node knows of the move. Until then, the new shard would send the messages back.
     */
    boolean announced;

    /** The held messages that still need a placeholder; null until they have been looked for. */
    @Nullable NavigableSet<Long> unplaced;

    /** A stream's consumers may have seen the offsets below this, so these must not change. */
    long seenBelow = NOT_YET;

    /**
     * Once the outbox has delivered this, the new shard has all that it needs to take publishes.
     */
    long essentialsMark = NOT_YET;
  }

  private final String ownShard;
  private final StepClock clock;
  private final QueueCatalog catalog;
  private final ShardState state;
  private final Commands commands;
  private final CommitLog log;
  private final DiskSpace disk;
  private final Executor executor;
  private final LiveQueues liveQueues;
  private final DeliveredMarks marks;
  private final Outboxes outboxes;

  private final Map<LiveQueue, Departure> departures = new LinkedHashMap<>();

  public Moves(
      String ownShard,
      StepClock clock,
      QueueCatalog catalog,
      ShardState state,
      Commands commands,
      CommitLog log,
      DiskSpace disk,
      Executor executor,
      LiveQueues liveQueues,
      DeliveredMarks marks,
      Outboxes outboxes) {
    this.ownShard = ownShard;
    this.clock = clock;
    this.catalog = catalog;
    this.state = state;
    this.commands = commands;
    this.log = log;
    this.disk = disk;
    this.executor = executor;
    this.liveQueues = liveQueues;
    this.marks = marks;
    this.outboxes = outboxes;
  }

  public void leave(LiveQueue queue) {
    Departure departure = departures.computeIfAbsent(queue, same -> new Departure());
    departure.lastBusyMs = clock.nowMs();
    if (!departure.announced) {
      announce(departure);
    }
  }

  private void announce(Departure departure) {
    CompletableFuture<Void> seen = catalog.seenEverywhere();
    departure.announced = seen.isDone();
    if (!departure.announced) {
      Futures.logFailure(
          seen.whenCompleteAsync((done, failure) -> departure.announced = true, executor),
          "announce a queue's move");
    }
  }

  /** Runs a task once all that a queue has ready here has reached its new shard. */
  public void afterPassingOn(LiveQueue queue, Runnable task) {
    Departure departure = departures.get(queue);
    if (departure == null) {
      task.run();
    } else {
      departure.barriers.add(new Barrier(task));
    }
  }

  public boolean anyUnderWay() {
    return !departures.isEmpty();
  }

  public void advance() {
    if (anyUnderWay()) {
      departures.entrySet().removeIf(each -> !advance(each.getKey(), each.getValue()));
    }
  }

  /** Returns whether there is more to do. */
  private boolean advance(LiveQueue queue, Departure departure) {
    if (queue.deleted || !queue.leaving) {
      departure.barriers.forEach(barrier -> barrier.task.run());
      return false;
    } else if (!departure.announced) {
      return true;
    }
    if (catalog.isStandby()) {
      dropLinkClaims(queue);
    }
    String target = queue.definition.shard();
    if (queue.definition.isDraining() && departure.seenBelow == NOT_YET) {
      departure.seenBelow = queue.isStream() ? queue.state.stream().nextOffset() : 0;
      new MovedMetadata(outboxes, queue, clock.nowMs()).sendFirst();
    }
    boolean allSent = sendSome(queue, departure, target);
    departure.barriers.removeIf(barrier -> tryPass(barrier, target, allSent));
    Move move = queue.definition.move();
    if (move == null || !move.from().equals(ownShard)) {
      if (queue.state.messages() == 0 && departure.barriers.isEmpty()) {
        queue.deleted = true;
        liveQueues.remove(queue.id());
        commands.deleteQueue(queue.id());
        return false;
      }
    } else if (move.draining()) {
      if (hasSentEssentials(queue, departure)
          && queue.state.readyMessages() < SWITCH_BELOW_MESSAGES) {
        commit(queue, departure, new Move(move.from(), false));
      }
    } else if (isQuiet(departure)
        && queue.state.messages() == 0
        && outboxes.to(target).messages() == 0) {
      commit(queue, departure, null);
    }
    return true;
  }

  /** No link runs on a standby, so what one has claimed would stay here for ever. */
  private void dropLinkClaims(LiveQueue queue) {
    for (Claim claim : queue.state.claims()) {
      if (claim.isForLink()) {
        List<Long> ids = claim.messageIds();
        commands.unclaim(queue.id(), claim.link());
        ids.stream().map(queue.state::find).filter(Objects::nonNull).forEach(Entry::release);
      }
    }
  }

  /** Returns whether every ready message, and a placeholder for every other, has been sent. */
  private boolean sendSome(LiveQueue queue, Departure departure, String target) {
    if (holdsKeys(queue)) {
      return queue.state.readyMessages() == 0;
    } else if (departure.unplaced == null) {
      departure.unplaced = heldIn(queue.state);
    }
    for (Entry next; (next = nextToSend(queue.state, departure.unplaced)) != null; ) {
      if (!outboxes.hasRoom(target) || !disk.take(next.bodySize())) {
        return false;
      }
      departure.unplaced.remove(next.id());
      send(queue, next, target);
      departure.lastBusyMs = clock.nowMs();
    }
    return true;
  }

  private static NavigableSet<Long> heldIn(QueueState queue) {
    NavigableSet<Long> held = new TreeSet<>();
    long count = queue.messages() - queue.readyMessages();
    long[] ends = queue.ends();
    long id = Request.Browse.FROM_THE_START;
    for (Entry next; held.size() < count && (next = queue.after(id, ends)) != null; ) {
      id = next.id();
      if (next.isHeld()) {
        held.add(id);
      }
    }
    return held;
  }

  /** Within each priority, messages and placeholders go in the order of the queue. */
  private static @Nullable Entry nextToSend(QueueState queue, NavigableSet<Long> unplaced) {
    Entry ready = queue.firstReady();
    if (unplaced.isEmpty()) {
      return ready;
    }
    Set<Long> ahead =
        ready == null ? unplaced : unplaced.subSet(ready.id() - ready.sequence(), ready.id());
    for (Iterator<Long> ids = ahead.iterator(); ids.hasNext(); ids.remove()) {
      Entry held = queue.find(ids.next());
      if (held != null) {
        return held;
      }
    }
    return ready;
  }

  /**
   * Whether no more publishes are expected. Queues leave an unreplicated shard only while
   * publishers are blocked.
   */
  private boolean isQuiet(Departure departure) {
    return !log.isReplicated() || clock.nowMs() - departure.lastBusyMs > QUIET_MS;
  }

  /**
   * Whether a keyed queue must wait for acks, so that a key's later messages reach no other
   * consumer.
   */
  private static boolean holdsKeys(LiveQueue queue) {
    return queue.keyOrder != null && queue.state.readyMessages() < queue.state.messages();
  }

  private boolean hasSentEssentials(LiveQueue queue, Departure departure) {
    if (!MovedMetadata.any(queue)) {
      return !holdsKeys(queue);
    }
    String target = queue.definition.shard();
    Entry first = queue.isStream() ? queue.state.stream().from(0) : null;
    if (departure.essentialsMark == NOT_YET
        && (first == null || first.sequence() >= departure.seenBelow)) {
      if (queue.isStream()) {
        new MovedMetadata(outboxes, queue, clock.nowMs()).sendNextOffset(departure.seenBelow);
      }
      departure.essentialsMark = outboxes.mark(target);
    }
    return !holdsKeys(queue)
        && departure.essentialsMark != NOT_YET
        && outboxes.hasDelivered(target, departure.essentialsMark);
  }

  private boolean tryPass(Barrier barrier, String target, boolean allSent) {
    if (barrier.outboxMark == NOT_YET && allSent) {
      barrier.outboxMark = outboxes.mark(target);
    }
    boolean passes =
        barrier.outboxMark != NOT_YET && outboxes.hasDelivered(target, barrier.outboxMark);
    if (passes) {
      barrier.task.run();
    }
    return passes;
  }

  private void send(LiveQueue queue, Entry entry, String target) {
    Message message = state.message(entry);
    FieldTable history =
        queue.isStream()
            ? FieldTable.builder()
                .put("offset", entry.sequence())
                .put("time", entry.timeMs())
                .build()
            : historyOf(queue, entry);
    if (!entry.isHeld()) {
      commands.remove(entry);
      commands.trail().left(queue.state, entry.id(), TrailStep.HANDED_OVER, null);
    }
    Letter letter = Letter.of(message).noting(Notes.MOVED, FieldValue.of(history));
    outboxes.add(target, letter, List.of(queue.id()), IfRefused.TELL);
    message.releaseLargeBody();
  }

  private FieldTable historyOf(LiveQueue queue, Entry entry) {
    Failures failures = entry.failures();
    return FieldTable.builder()
        .put("id", entry.id())
        .put("held", entry.isHeld())
        .put("deadline", entry.deadlineMs())
        .put("not-before", entry.notBeforeMs())
        .put("failures", failures.count())
        .put("blamed", failures.blamed())
        .put("released", failures.released())
        .put("replaced", entry.wasReplaced())
        .put("suspect", failures.suspect() || marks.of(queue, entry.subqueue()).wasDelivered(entry))
        .build();
  }

  private void commit(LiveQueue queue, Departure departure, @Nullable Move next) {
    if (!departure.committing) {
      departure.committing = true;
      Futures.logFailure(
          catalog
              .advanceMove(queue.definition, next)
              .whenCompleteAsync((done, failure) -> departure.committing = false, executor),
          "advance a queue's move");
    }
  }
}
