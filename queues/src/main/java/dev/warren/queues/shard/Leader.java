package dev.warren.queues.shard;

import dev.warren.queues.definition.DeclaredQueue;
import dev.warren.queues.live.Consumer;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.ShardClient;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.move.Moves;
import dev.warren.queues.request.Mailbox;
import dev.warren.queues.request.Request;
import dev.warren.queues.standby.ShardStandby;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.QueueState;
import dev.warren.queues.state.Timers;
import java.util.Collection;
import java.util.List;
import java.util.Objects;

/**
 * Serves a shard's requests on the node that leads it, and records each decision as commands in the
 * journal. It dispatches to the parts of the queue engine. What they keep themselves, such as
 * consumers and who holds what, is only in memory, so a new leader starts without it.
 */
final class Leader {
  /** How many queue turns and timers are served in one go, so that they cannot starve requests. */
  private static final int TURNS_AT_ONCE = 512;

  private static final long SWEEP_INTERVAL_MS = 1_000;
  private static final long FULL_DISK_RETRY_MS = 100;

  private final LeaderParts parts;
  private long nextSweepMs;

  Leader(LeaderParts parts, Collection<? extends DeclaredQueue> defined) {
    this.parts = parts;
    defined.forEach(parts.lifecycle::define);
    for (QueueState stored : parts.state.queues()) {
      if (stored.id() > 0
          && parts.lifecycle.find(stored.id()) == null
          && !parts.standby.needs(stored.id())) {
        parts.commands.deleteQueue(stored.id());
      }
    }
  }

  void resume() {
    parts.liveQueues.endRecovery();
    parts.idempotent.resume();
  }

  void define(DeclaredQueue queue) {
    parts.standby.define(queue);
    parts.lifecycle.define(queue);
  }

  void forget(long queueId) {
    parts.standby.forget(queueId);
    parts.lifecycle.forget(queueId);
  }

  void beginStep(long nowMs) {
    parts.clock.set(nowMs);
    parts.standby.followRole();
    parts.trail.beginStep();
  }

  void handle(Mailbox from, List<Request> batch) {
    ShardClient client = parts.clients.of(from);
    for (Request request : batch) {
      if (request instanceof Request.Publish publish) {
        parts.intake.publish(client, publish);
      } else if (request instanceof Request.Settle settle) {
        parts.settlements.settle(client, settle);
      } else if (request instanceof Request.Survey survey) {
        client.tell(parts.reporter.survey(survey));
      } else if (request instanceof Request.FindActiveConsumer inquiry) {
        client.tell(parts.reporter.findActiveConsumer(client, inquiry));
      } else if (request instanceof Request.Credit credit) {
        parts.clients.credit(client, credit.bytes());
      } else if (request instanceof Request.Edit edit) {
        catchUp();
        parts.idempotent.serve(client, edit, null);
      } else if (request instanceof Request.Once once) {
        catchUp();
        parts.idempotent.serve(client, once.edit(), once.numbering());
      } else if (request instanceof Request.Erase erase) {
        parts.eraser.begin(client, erase);
      } else if (request instanceof Request.Sweep sweep) {
        parts.sweeper.begin(client, sweep);
      } else if (request instanceof Request.ToTrail toTrail) {
        catchUp();
        client.tell(parts.trail.answer(toTrail), parts.commits.awaitCommit());
      } else if (request instanceof Request.ForStandby forStandby) {
        parts.standby.serve(client, forStandby);
      } else if (request instanceof Request.Abort abort) {
        parts.transactions.abort(client, abort);
      } else if (request instanceof Request.ToQueue toQueue) {
        catchUp();
        parts.requests.serve(client, toQueue);
      } else if (request instanceof Request.Grant grant) {
        parts.dispatcher.grant(client, grant);
      } else if (request instanceof Request.Limit limit) {
        Consumer.Window window = client.windows.get(limit.channelId());
        if (window != null) {
          window.limit = limit.prefetch();
          client.unblock(parts.liveQueues);
        }
      } else if (request instanceof Request.Restore restore) {
        parts.subscriptions.restore(client, restore);
      } else if (request instanceof Request.Detach) {
        parts.clients.detach(client);
      }
    }
    catchUp();
  }

  /** Delivers, trims and expires, so that the next request finds the queues as they should be. */
  private void catchUp() {
    if (parts.liveQueues.isRecovering()) {
      return;
    }
    if (!parts.standby.isPassive()) {
      takeTurns();
    }
    parts.deadLetters.sendParked();
  }

  private void takeTurns() {
    Timers timers = parts.state.timers();
    for (int turn = 0; turn < TURNS_AT_ONCE; turn++) {
      LiveQueue queue = parts.liveQueues.nextChanged();
      if (queue != null) {
        if (parts.dispatcher.serve(queue)) {
          parts.liveQueues.changed(queue);
        }
      } else if (timers.nextDueMs() <= parts.clock.nowMs() && !parts.deadLetters.isStalled()) {
        timers.fireNext(
            parts.clock.nowMs(), this::expire, entry -> parts.liveQueues.changed(queueOf(entry)));
      } else {
        break;
      }
    }
  }

  private void expire(Entry entry) {
    LiveQueue queue = queueOf(entry);
    parts.deadLetters.deadLetter(queue, entry, DropReason.EXPIRED);
    if (queue.stall != null) {
      // Others may have waited behind it.
      parts.liveQueues.changed(queue);
    }
  }

  private LiveQueue queueOf(Entry entry) {
    return Objects.requireNonNull(parts.liveQueues.get(entry.queueId()));
  }

  /**
   * Does the work that is due by now, and returns whether anyone waits for this step's commands.
   */
  boolean finishDeciding() {
    parts.intake.retry();
    parts.deadLetters.retryStalled();
    if (!parts.liveQueues.isRecovering()) {
      if (!parts.standby.isPassive()) {
        parts.lifecycle.deleteExpired();
      }
      parts.isolation.endWaits();
      catchUp();
      parts.moves.advance();
      parts.standby.advance();
      parts.eraser.advance();
      parts.sweeper.advance();
      parts.prepared.resolveOrphans();
    }
    if (parts.clock.nowMs() >= nextSweepMs) {
      nextSweepMs = parts.clock.nowMs() + SWEEP_INTERVAL_MS;
      parts.marks.sweep(false);
      parts.standby.sweep();
      parts.liveQueues.sweepWatched(this::sweep);
    }
    parts.trail.endStep();
    parts.outboxes.prepare();
    parts.clients.endDeliveries();
    return parts.commits.isAwaited();
  }

  /** Returns whether to look at it again. */
  private boolean sweep(LiveQueue queue) {
    if (queue.deleted) {
      return false;
    }
    parts.deduplication.forgetOld(queue);
    boolean watched = queue.state.remembersIds();
    if (queue.keyOrder != null && queue.keyOrder.hasAside()) {
      queue.keyOrder.sweep(parts.clock.nowMs());
      watched = true;
      parts.liveQueues.changed(queue);
    } else if (queue.isStream()) {
      queue.stream().sweepDue = queue.settings.keyHeader() != null;
      parts.liveQueues.changed(queue);
    }
    return watched;
  }

  /** Sends the events and letters whose commands are committed. */
  void sendCommitted() {
    parts.clients.post();
    parts.outboxes.sendCommitted();
    parts.commits.completeWaiters();
  }

  long nextDueMs() {
    if (parts.liveQueues.isRecovering()) {
      return Entry.NEVER;
    } else if (parts.eraser.isBusy() || parts.sweeper.isBusy() || parts.standby.isBusy()) {
      return parts.clock.nowMs();
    } else if (parts.standby.isPassive()) {
      return parts.clock.nowMs() + ShardStandby.PASSIVE_STEP_MS;
    } else if (parts.liveQueues.anyChanged()) {
      return parts.clock.nowMs();
    }
    boolean sweeps = parts.marks.anyAhead() || parts.liveQueues.anyWatched();
    long dueMs = Math.min(parts.lifecycle.nextExpiryMs(), sweeps ? nextSweepMs : Entry.NEVER);
    dueMs = Math.min(dueMs, Math.min(parts.isolation.nextDueMs(), parts.trail.nextDueMs()));
    if (parts.moves.anyUnderWay()) {
      dueMs = Math.min(dueMs, parts.clock.nowMs() + Moves.CHECK_INTERVAL_MS);
    }
    if (parts.intake.isWaiting() || parts.deadLetters.isStalled()) {
      dueMs = Math.min(dueMs, parts.clock.nowMs() + FULL_DISK_RETRY_MS);
    }
    return parts.deadLetters.isStalled()
        ? dueMs
        : Math.min(dueMs, parts.state.timers().nextDueMs());
  }

  /** Releases the buffers of what it will now never send. */
  void abandon() {
    parts.clients.abandon();
    parts.intake.abandon();
    parts.outboxes.abandon();
  }

  /** Records exactly what was delivered, so that a restart flags nothing else as redelivered. */
  void prepareToStop() {
    parts.marks.sweep(true);
  }
}
