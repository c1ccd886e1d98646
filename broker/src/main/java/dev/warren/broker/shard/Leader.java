package dev.warren.broker.shard;

import dev.warren.broker.message.DropReason;
import dev.warren.broker.port.Mailbox;
import dev.warren.broker.port.Request;
import dev.warren.broker.queue.Entry;
import dev.warren.broker.queue.QueueState;
import dev.warren.broker.queue.Timers;
import dev.warren.broker.topology.Queue;
import java.util.Collection;
import java.util.List;

/**
 * Decides what happens to a shard's messages, and records that as commands. All that it keeps
 * itself, such as consumers and who holds what, is soft: a new leader starts without it.
 */
final class Leader {
  /** Queue turns and timers served in one go, so that a storm of them cannot starve requests. */
  private static final int TURNS_AT_ONCE = 512;

  private static final long SWEEP_INTERVAL_MS = 1_000;
  private static final long FULL_DISK_RETRY_MS = 100;

  private final Office office;
  private final Peers peers;
  private final DeliveredMarks marks;
  private final Outboxes outboxes;
  private final DeadLetters deadLetters;
  private final Dispatcher dispatcher;
  private final Settlements settlements;
  private final Intake intake;
  private final PreparedSettlements prepared;
  private final QueueRequests queues;
  private final Edits edits;
  private final Moves moves;
  private final Surveyor surveyor;
  private final Eraser eraser;
  private final Duplicates duplicates;
  private long nextSweepMs;

  Leader(Office office, Collection<Queue> defined) {
    this.office = office;
    Admission admission = new Admission(office);
    peers = new Peers(office);
    marks = new DeliveredMarks(office);
    outboxes = new Outboxes(office, admission);
    deadLetters = new DeadLetters(office, admission, outboxes);
    dispatcher = new Dispatcher(office, marks, deadLetters);
    prepared = new PreparedSettlements(office, deadLetters);
    settlements = new Settlements(office, deadLetters, dispatcher.readers, prepared);
    moves = new Moves(office, outboxes, marks);
    Relay relay = new Relay(office, admission, outboxes);
    Handwork handwork = new Handwork(office, marks, relay);
    StreamRequests streams = new StreamRequests(office, relay);
    queues = new QueueRequests(office, dispatcher, moves, handwork, streams, prepared);
    edits = new Edits(office, queues, handwork, streams, settlements, relay);
    intake =
        new Intake(
            office,
            admission,
            dispatcher,
            settlements,
            deadLetters,
            queues,
            outboxes,
            prepared,
            moves);
    surveyor = new Surveyor(office);
    eraser = new Eraser(office, outboxes);
    duplicates = admission.duplicates;
    defined.forEach(queues::define);
    for (QueueState stored : office.state.queues()) {
      if (stored.id() > 0 && queues.find(stored.id()) == null) {
        office.commands.deleteQueue(stored.id());
      }
    }
  }

  void resume() {
    office.paused = false;
    edits.resume();
  }

  void define(Queue queue) {
    queues.define(queue);
  }

  void forget(long queueId) {
    queues.forget(queueId);
  }

  void beginStep(long nowMs) {
    office.nowMs = nowMs;
  }

  void handle(Mailbox from, List<Request> requests) {
    Peer peer = peers.of(from);
    for (Request request : requests) {
      if (request instanceof Request.Publish publish) {
        intake.publish(peer, publish);
      } else if (request instanceof Request.Settle settle) {
        settlements.settle(peer, settle);
      } else if (request instanceof Request.Survey survey) {
        peer.tell(surveyor.survey(survey));
      } else if (request instanceof Request.WhoIsActive inquiry) {
        peer.tell(surveyor.whoIsActive(peer, inquiry));
      } else if (request instanceof Request.Credit credit) {
        peers.credit(peer, credit.bytes());
      } else if (request instanceof Request.Edit edit) {
        catchUp();
        edits.serve(peer, edit, null);
      } else if (request instanceof Request.Once once) {
        catchUp();
        edits.serve(peer, once.edit(), once.numbering());
      } else if (request instanceof Request.Erase erase) {
        eraser.begin(peer, erase);
      } else if (request instanceof Request.Abort abort) {
        intake.transactions.abort(peer, abort);
      } else if (request instanceof Request.ToQueue toQueue) {
        catchUp();
        queues.serve(peer, toQueue);
      } else if (request instanceof Request.Limit limit) {
        Consumer.Window window = peer.windows.get(limit.channelId());
        if (window != null) {
          window.limit = limit.prefetch();
          peer.unblock(office);
        }
      } else if (request instanceof Request.Restore restore) {
        queues.restore(peer, restore);
      } else if (request instanceof Request.Detach) {
        peers.detach(peer);
      }
    }
    catchUp();
  }

  /** Delivers, trims and expires, so that the next request finds the queues as they should be. */
  private void catchUp() {
    if (office.paused) {
      return;
    }
    Timers timers = office.state.timers();
    for (int turn = 0; turn < TURNS_AT_ONCE; turn++) {
      LiveQueue queue = office.nextChanged();
      if (queue != null) {
        if (dispatcher.serve(queue)) {
          office.changed(queue);
        }
      } else if (timers.nextDueMs() <= office.nowMs && !deadLetters.isStalled()) {
        timers.fireNext(office.nowMs, this::expire, entry -> office.changed(queueOf(entry)));
      } else {
        break;
      }
    }
    deadLetters.parking().drain();
  }

  private void expire(Entry entry) {
    LiveQueue queue = queueOf(entry);
    deadLetters.bury(queue, entry, DropReason.EXPIRED);
    if (queue.obstruction != null) {
      // Others may have waited behind it.
      office.changed(queue);
    }
  }

  private LiveQueue queueOf(Entry entry) {
    return office.queues.get(entry.queueId());
  }

  /** Does what time has brought, and returns whether anyone waits for this step's commands. */
  boolean finishDeciding() {
    intake.retry();
    deadLetters.retryStalled();
    if (!office.paused) {
      queues.deleteExpired();
      dispatcher.suspects.endWaits();
      catchUp();
      moves.advance();
      eraser.advance();
      prepared.resolveOrphans();
    }
    if (office.nowMs >= nextSweepMs) {
      nextSweepMs = office.nowMs + SWEEP_INTERVAL_MS;
      marks.sweep(false);
      office.watched.removeIf(queue -> !sweep(queue));
    }
    outboxes.prepare();
    peers.endDeliveries();
    return office.isAwaitingCommit();
  }

  /** Returns whether to look at it again. */
  private boolean sweep(LiveQueue queue) {
    if (queue.deleted) {
      return false;
    }
    duplicates.forgetOld(queue);
    queue.watched = queue.state.remembersIds();
    if (queue.keyOrder != null && queue.keyOrder.hasAside()) {
      queue.keyOrder.sweep(office.nowMs);
      queue.watched = true;
      office.changed(queue);
    } else if (queue.isStream()) {
      queue.stream().sweepDue = queue.settings.keyHeader() != null;
      office.changed(queue);
    }
    return queue.watched;
  }

  /** Lets the world see what is committed. */
  void announce() {
    peers.post();
    outboxes.sendCommitted();
    office.passCommitted();
  }

  long nextDueMs() {
    if (office.paused) {
      return Entry.NEVER;
    } else if (office.hasChanged() || eraser.isBusy()) {
      return office.nowMs;
    }
    boolean sweeps = marks.anyAhead() || !office.watched.isEmpty();
    long dueMs = Math.min(queues.nextExpiryMs(), sweeps ? nextSweepMs : Entry.NEVER);
    dueMs = Math.min(dueMs, dispatcher.suspects.nextDueMs());
    if (moves.anyUnderWay()) {
      dueMs = Math.min(dueMs, office.nowMs + Moves.CHECK_INTERVAL_MS);
    }
    if (intake.isWaiting() || deadLetters.isStalled()) {
      dueMs = Math.min(dueMs, office.nowMs + FULL_DISK_RETRY_MS);
    }
    return deadLetters.isStalled() ? dueMs : Math.min(dueMs, office.state.timers().nextDueMs());
  }

  /** Gives up the buffers of what it will now never send. */
  void abandon() {
    peers.abandon();
    intake.abandon();
    outboxes.abandon();
  }

  /** Records exactly what was delivered, so that a restart flags nothing else as redelivered. */
  void retire() {
    marks.sweep(true);
  }
}
