package dev.warren.queues.shard;

import dev.warren.queues.admission.Admission;
import dev.warren.queues.admission.Deduplication;
import dev.warren.queues.admission.Reservations;
import dev.warren.queues.deadletter.DeadLetters;
import dev.warren.queues.deadletter.Parking;
import dev.warren.queues.definition.DeclaredQueue;
import dev.warren.queues.definition.QueueCatalog;
import dev.warren.queues.delivery.Dispatcher;
import dev.warren.queues.delivery.KeyedDispatch;
import dev.warren.queues.delivery.LinkConsumers;
import dev.warren.queues.delivery.PoisonIsolation;
import dev.warren.queues.delivery.PreparedSettlements;
import dev.warren.queues.delivery.Settlements;
import dev.warren.queues.erasure.Sweeper;
import dev.warren.queues.intake.Enqueuer;
import dev.warren.queues.intake.LinkIntake;
import dev.warren.queues.intake.PublishIntake;
import dev.warren.queues.intake.Transactions;
import dev.warren.queues.journal.CommitLog;
import dev.warren.queues.journal.Commits;
import dev.warren.queues.journal.DiskSpace;
import dev.warren.queues.lifecycle.QueueLifecycle;
import dev.warren.queues.lifecycle.Subscriptions;
import dev.warren.queues.live.Consumer;
import dev.warren.queues.live.DeliveredMarks;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.ShardClient;
import dev.warren.queues.live.ShardClients;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.message.DropCounts;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.move.MoveArrivals;
import dev.warren.queues.move.Moves;
import dev.warren.queues.outbox.LetterSender;
import dev.warren.queues.outbox.OtherShards;
import dev.warren.queues.outbox.Outboxes;
import dev.warren.queues.request.Mailbox;
import dev.warren.queues.request.Request;
import dev.warren.queues.standby.ShardStandby;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.QueueState;
import dev.warren.queues.state.ShardState;
import dev.warren.queues.state.Timers;
import dev.warren.queues.stream.Eraser;
import dev.warren.queues.stream.Retention;
import dev.warren.queues.stream.StreamDelivery;
import dev.warren.queues.stream.StreamRequests;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Executor;

/**
 * Serves a shard's requests on the node that leads it, and records each decision as commands in the
 * journal. It builds the parts of the queue engine and dispatches to them. What they keep
 * themselves, such as consumers and who holds what, is only in memory, so a new leader starts
 * without it.
 */
final class Leader {
  /** How many queue turns and timers are served in one go, so that they cannot starve requests. */
  private static final int TURNS_AT_ONCE = 512;

  private static final long SWEEP_INTERVAL_MS = 1_000;
  private static final long FULL_DISK_RETRY_MS = 100;

  private final StepClock clock;
  private final ShardState state;
  private final Commits commits;
  private final LiveQueues liveQueues;
  private final ShardClients clients;
  private final DeliveredMarks marks;
  private final Deduplication deduplication;
  private final Outboxes outboxes;
  private final DeadLetters deadLetters;
  private final Eraser eraser;
  private final Sweeper sweeper;
  private final PoisonIsolation isolation;
  private final Dispatcher dispatcher;
  private final PreparedSettlements prepared;
  private final Settlements settlements;
  private final Moves moves;
  private final QueueLifecycle lifecycle;
  private final Subscriptions subscriptions;
  private final Transactions transactions;
  private final PublishIntake intake;
  private final QueueRequests requests;
  private final IdempotentRequests idempotent;
  private final QueueReporter reporter;
  private final TrailRequests trail;
  private final ShardStandby standby;
  private long nextSweepMs;

  /**
   * Wires the parts together, each with only what it uses.
   *
   * @param executor runs a task on the shard's thread, unless this leader has been replaced by then
   */
  Leader(
      String ownShard,
      ShardEnvironment node,
      ShardState state,
      Commands commands,
      CommitLog log,
      Executor executor,
      Collection<? extends DeclaredQueue> defined) {
    this.state = state;
    QueueCatalog catalog = node.catalog();
    DropCounts drops = node.drops();
    DiskSpace disk = new DiskSpace(node.disk());
    clock = new StepClock(node.clock().millis());
    commits = new Commits(commands, log);
    liveQueues = new LiveQueues(clock);

    OtherShards otherShards = new OtherShards(node.shards(), executor);
    clients = new ShardClients(clock, log, commits, liveQueues);
    marks = new DeliveredMarks(state, commands, log, commits);
    deduplication = new Deduplication(clock, commands, liveQueues);
    Admission admission =
        new Admission(clock, state, commands, log, drops, liveQueues, deduplication, node.erased());
    Reservations reservations = new Reservations(clock, state);

    outboxes =
        new Outboxes(
            clock, catalog, state, commands, log, commits, executor, otherShards, admission);
    LetterSender letters =
        new LetterSender(ownShard, clock, state, commands, disk, liveQueues, admission, outboxes);
    Parking parking =
        new Parking(clock, catalog, state, commands, drops, executor, admission, letters);
    deadLetters =
        new DeadLetters(
            clock, catalog, state, commands, disk, drops, node.deadLettered(), letters, parking);

    StreamDelivery streamDelivery =
        new StreamDelivery(clock, state, commands, log, commits, executor, liveQueues);
    Retention retention = new Retention(clock, commands, drops);
    StreamRequests streams = new StreamRequests(catalog, state, commands, letters);
    eraser = new Eraser(catalog, state, commands, commits, drops, liveQueues, outboxes);

    sweeper = new Sweeper(state, commands, commits, drops, liveQueues);
    isolation = new PoisonIsolation(clock, liveQueues);
    LinkConsumers links = new LinkConsumers(clock, commands, commits, liveQueues);
    KeyedDispatch keyed = new KeyedDispatch(clock, liveQueues, deadLetters);
    dispatcher =
        new Dispatcher(
            clock,
            state,
            commands,
            log,
            commits,
            liveQueues,
            marks,
            deadLetters,
            streamDelivery,
            retention,
            isolation,
            links,
            keyed);
    prepared =
        new PreparedSettlements(
            ownShard, catalog, commands, commits, executor, liveQueues, otherShards, deadLetters);
    settlements =
        new Settlements(clock, commands, liveQueues, deadLetters, streamDelivery, prepared);

    moves =
        new Moves(
            ownShard,
            clock,
            catalog,
            state,
            commands,
            log,
            disk,
            executor,
            liveQueues,
            marks,
            outboxes);
    MoveArrivals arrivals = new MoveArrivals(commands, liveQueues, deduplication, admission);
    lifecycle =
        new QueueLifecycle(
            ownShard,
            clock,
            catalog,
            state,
            commands,
            commits,
            drops,
            executor,
            liveQueues,
            streamDelivery,
            prepared,
            moves);
    subscriptions =
        new Subscriptions(
            commits, liveQueues, streamDelivery, dispatcher, links, prepared, lifecycle);

    Enqueuer enqueuer =
        new Enqueuer(
            commands,
            drops,
            admission,
            parking,
            deadLetters,
            dispatcher,
            prepared,
            arrivals,
            lifecycle);
    LinkIntake linkIntake =
        new LinkIntake(
            ownShard,
            clock,
            catalog,
            state,
            commands,
            commits,
            drops,
            liveQueues,
            otherShards,
            outboxes,
            enqueuer);
    transactions =
        new Transactions(
            ownShard, clock, catalog, state, commands, commits, outboxes, settlements, enqueuer);
    intake =
        new PublishIntake(
            ownShard,
            state,
            commands,
            commits,
            disk,
            admission,
            settlements,
            moves,
            lifecycle,
            enqueuer,
            linkIntake,
            transactions);

    MessageJobs jobs =
        new MessageJobs(
            clock, catalog, state, commands, commits, drops, liveQueues, marks, letters);
    requests =
        new QueueRequests(
            commands,
            commits,
            drops,
            reservations,
            streams,
            links,
            dispatcher,
            prepared,
            moves,
            lifecycle,
            subscriptions,
            jobs);
    idempotent =
        new IdempotentRequests(
            catalog,
            state,
            commands,
            commits,
            liveQueues,
            letters,
            streams,
            settlements,
            lifecycle,
            jobs,
            requests);
    reporter = new QueueReporter(ownShard, clock, commands, liveQueues);

    trail =
        new TrailRequests(
            ownShard, clock, catalog, state.trail(), commands.trail(), liveQueues, marks);
    standby =
        new ShardStandby(
            ownShard, clock, catalog, state, commands, commits, disk, liveQueues, lifecycle);
    defined.forEach(lifecycle::define);
    for (QueueState stored : state.queues()) {
      if (stored.id() > 0
          && lifecycle.find(stored.id()) == null
          && !standby.isStaging(stored.id())) {
        commands.deleteQueue(stored.id());
      }
    }
  }

  void resume() {
    liveQueues.endRecovery();
    idempotent.resume();
  }

  void define(DeclaredQueue queue) {
    standby.define(queue);
    lifecycle.define(queue);
  }

  void forget(long queueId) {
    standby.forget(queueId);
    lifecycle.forget(queueId);
    trail.forgetDeletedVhosts();
  }

  void beginStep(long nowMs) {
    clock.set(nowMs);
    standby.followRole();
    trail.beginStep();
  }

  void handle(Mailbox from, List<Request> batch) {
    ShardClient client = clients.of(from);
    for (Request request : batch) {
      if (request instanceof Request.Publish publish) {
        intake.publish(client, publish);
      } else if (request instanceof Request.Settle settle) {
        settlements.settle(client, settle);
      } else if (request instanceof Request.Survey survey) {
        client.tell(reporter.survey(survey));
      } else if (request instanceof Request.FindActiveConsumer inquiry) {
        client.tell(reporter.findActiveConsumer(client, inquiry));
      } else if (request instanceof Request.Credit credit) {
        clients.credit(client, credit.bytes());
      } else if (request instanceof Request.Edit edit) {
        catchUp();
        idempotent.serve(client, edit, null);
      } else if (request instanceof Request.Once once) {
        catchUp();
        idempotent.serve(client, once.edit(), once.numbering());
      } else if (request instanceof Request.Erase erase) {
        eraser.begin(client, erase);
      } else if (request instanceof Request.Sweep sweep) {
        sweeper.begin(client, sweep);
      } else if (request instanceof Request.ToTrail toTrail) {
        catchUp();
        client.tell(trail.answer(toTrail), commits.awaitCommit());
      } else if (request instanceof Request.ForStandby forStandby) {
        standby.serve(client, forStandby);
      } else if (request instanceof Request.Abort abort) {
        transactions.abort(client, abort);
      } else if (request instanceof Request.ToQueue toQueue) {
        catchUp();
        requests.serve(client, toQueue);
      } else if (request instanceof Request.Grant grant) {
        dispatcher.grant(client, grant);
      } else if (request instanceof Request.Limit limit) {
        Consumer.Window window = client.windows.get(limit.channelId());
        if (window != null) {
          window.limit = limit.prefetch();
          client.unblock(liveQueues);
        }
      } else if (request instanceof Request.Restore restore) {
        subscriptions.restore(client, restore);
      } else if (request instanceof Request.Detach) {
        clients.detach(client);
      }
    }
    catchUp();
  }

  /** Delivers, trims and expires, so that the next request finds the queues as they should be. */
  private void catchUp() {
    if (liveQueues.isRecovering()) {
      return;
    }
    Timers timers = state.timers();
    for (int turn = 0; turn < TURNS_AT_ONCE && !standby.isPassive(); turn++) {
      LiveQueue queue = liveQueues.nextChanged();
      if (queue != null) {
        if (dispatcher.serve(queue)) {
          liveQueues.changed(queue);
        }
      } else if (timers.nextDueMs() <= clock.nowMs() && !deadLetters.isStalled()) {
        timers.fireNext(clock.nowMs(), this::expire, entry -> liveQueues.changed(queueOf(entry)));
      } else {
        break;
      }
    }
    deadLetters.sendParked();
  }

  private void expire(Entry entry) {
    LiveQueue queue = queueOf(entry);
    deadLetters.deadLetter(queue, entry, DropReason.EXPIRED);
    if (queue.stall != null) {
      // Others may have waited behind it.
      liveQueues.changed(queue);
    }
  }

  private LiveQueue queueOf(Entry entry) {
    return Objects.requireNonNull(liveQueues.get(entry.queueId()));
  }

  /**
   * Does the work that is due by now, and returns whether anyone waits for this step's commands.
   */
  boolean finishDeciding() {
    intake.retry();
    deadLetters.retryStalled();
    if (!liveQueues.isRecovering()) {
      if (!standby.isPassive()) {
        lifecycle.deleteExpired();
      }
      isolation.endWaits();
      catchUp();
      if (!standby.isPassive()) {
        moves.advance();
      }
      eraser.advance();
      sweeper.advance();
      prepared.resolveOrphans();
    }
    if (clock.nowMs() >= nextSweepMs) {
      nextSweepMs = clock.nowMs() + SWEEP_INTERVAL_MS;
      marks.sweep(false);
      standby.sweep();
      liveQueues.sweepWatched(this::sweep);
    }
    trail.endStep();
    outboxes.prepare();
    clients.endDeliveries();
    return commits.isAwaited();
  }

  /** Returns whether to look at it again. */
  private boolean sweep(LiveQueue queue) {
    if (queue.deleted) {
      return false;
    }
    deduplication.forgetOld(queue);
    boolean watched = queue.state.remembersIds();
    if (queue.keyOrder != null && queue.keyOrder.hasAside()) {
      queue.keyOrder.sweep(clock.nowMs());
      watched = true;
      liveQueues.changed(queue);
    } else if (queue.isStream()) {
      queue.stream().sweepDue = queue.settings.keyHeader() != null;
      liveQueues.changed(queue);
    }
    return watched;
  }

  /** Sends the events and letters whose commands are committed. */
  void sendCommitted() {
    clients.post();
    outboxes.sendCommitted();
    commits.completeWaiters();
  }

  long nextDueMs() {
    if (liveQueues.isRecovering()) {
      return Entry.NEVER;
    } else if (standby.isPassive()) {
      return clock.nowMs() + (eraser.isBusy() ? 0 : ShardStandby.PASSIVE_STEP_MS);
    } else if (liveQueues.anyChanged() || eraser.isBusy() || sweeper.isBusy()) {
      return clock.nowMs();
    }
    boolean sweeps = marks.anyAhead() || liveQueues.anyWatched();
    long dueMs = Math.min(lifecycle.nextExpiryMs(), sweeps ? nextSweepMs : Entry.NEVER);
    dueMs = Math.min(dueMs, Math.min(isolation.nextDueMs(), trail.nextDueMs()));
    if (moves.anyUnderWay()) {
      dueMs = Math.min(dueMs, clock.nowMs() + Moves.CHECK_INTERVAL_MS);
    }
    if (intake.isWaiting() || deadLetters.isStalled()) {
      dueMs = Math.min(dueMs, clock.nowMs() + FULL_DISK_RETRY_MS);
    }
    return deadLetters.isStalled() ? dueMs : Math.min(dueMs, state.timers().nextDueMs());
  }

  /** Releases the buffers of what it will now never send. */
  void abandon() {
    clients.abandon();
    intake.abandon();
    outboxes.abandon();
  }

  /** Records exactly what was delivered, so that a restart flags nothing else as redelivered. */
  void prepareToStop() {
    marks.sweep(true);
  }
}
