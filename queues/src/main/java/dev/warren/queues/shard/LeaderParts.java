package dev.warren.queues.shard;

import dev.warren.queues.admission.Admission;
import dev.warren.queues.admission.Deduplication;
import dev.warren.queues.admission.Reservations;
import dev.warren.queues.deadletter.DeadLetters;
import dev.warren.queues.deadletter.Parking;
import dev.warren.queues.definition.QueueCatalog;
import dev.warren.queues.delivery.Annotator;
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
import dev.warren.queues.live.DeliveredMarks;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.ShardClients;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.message.DropCounts;
import dev.warren.queues.move.MoveArrivals;
import dev.warren.queues.move.Moves;
import dev.warren.queues.outbox.LetterSender;
import dev.warren.queues.outbox.OtherShards;
import dev.warren.queues.outbox.Outboxes;
import dev.warren.queues.standby.KeptQueues;
import dev.warren.queues.standby.ShardStandby;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.ShardState;
import dev.warren.queues.stream.Eraser;
import dev.warren.queues.stream.Retention;
import dev.warren.queues.stream.StreamDelivery;
import dev.warren.queues.stream.StreamRequests;
import java.util.concurrent.Executor;

/** Builds the parts of the queue engine for one {@link Leader}, each with only what it uses. */
final class LeaderParts {
  final StepClock clock;
  final ShardState state;
  final Commands commands;
  final Commits commits;
  final LiveQueues liveQueues;
  final ShardClients clients;
  final DeliveredMarks marks;
  final Deduplication deduplication;
  final Outboxes outboxes;
  final DeadLetters deadLetters;
  final Eraser eraser;
  final Sweeper sweeper;
  final PoisonIsolation isolation;
  final Dispatcher dispatcher;
  final PreparedSettlements prepared;
  final Settlements settlements;
  final Moves moves;
  final QueueLifecycle lifecycle;
  final Subscriptions subscriptions;
  final Transactions transactions;
  final PublishIntake intake;
  final QueueRequests requests;
  final IdempotentRequests idempotent;
  final QueueReporter reporter;
  final TrailRequests trail;
  final ShardStandby standby;

  /**
   * The executor runs a task on the shard's thread, unless this leader has been replaced by then.
   */
  LeaderParts(
      String ownShard,
      ShardEnvironment node,
      ShardState state,
      Commands commands,
      CommitLog log,
      Executor executor) {
    this.state = state;
    this.commands = commands;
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
            jobs,
            new Annotator(state, disk, admission));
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
    KeptQueues kept =
        new KeptQueues(
            ownShard, catalog, state, commands, disk, executor, liveQueues, admission, lifecycle);
    standby =
        new ShardStandby(
            ownShard, clock, catalog, state, commands, commits, disk, liveQueues, lifecycle, kept);
  }
}
