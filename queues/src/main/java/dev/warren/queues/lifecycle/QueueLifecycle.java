package dev.warren.queues.lifecycle;

import dev.warren.concurrent.Futures;
import dev.warren.queues.definition.DeclaredQueue;
import dev.warren.queues.definition.QueueCatalog;
import dev.warren.queues.delivery.LinkConsumers;
import dev.warren.queues.delivery.PreparedSettlements;
import dev.warren.queues.journal.Commits;
import dev.warren.queues.live.Consumer;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.Placeholders;
import dev.warren.queues.live.ShardClient;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.message.DropCounts;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.move.Moves;
import dev.warren.queues.request.Event;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.ShardState;
import dev.warren.queues.stream.StreamDelivery;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a shard's queues in step with their declarations: it activates new queues, applies changes,
 * and deletes or expires them.
 */
public final class QueueLifecycle {
  private final String ownShard;
  private final StepClock clock;
  private final QueueCatalog catalog;
  private final ShardState state;
  private final Commands commands;
  private final Commits commits;
  private final DropCounts drops;
  private final Executor executor;
  private final LiveQueues liveQueues;
  private final StreamDelivery streamDelivery;

  private final PreparedSettlements prepared;
  private final Moves moves;

  private final QueueExpiry expiry = new QueueExpiry();

  /** Queues that are deleted from this shard, but not yet from the topology. */
  private final Set<Long> deleting = new HashSet<>();

  public QueueLifecycle(
      String ownShard,
      StepClock clock,
      QueueCatalog catalog,
      ShardState state,
      Commands commands,
      Commits commits,
      DropCounts drops,
      Executor executor,
      LiveQueues liveQueues,
      StreamDelivery streamDelivery,
      PreparedSettlements prepared,
      Moves moves) {
    this.ownShard = ownShard;
    this.clock = clock;
    this.catalog = catalog;
    this.state = state;
    this.commands = commands;
    this.commits = commits;
    this.drops = drops;
    this.executor = executor;
    this.liveQueues = liveQueues;
    this.streamDelivery = streamDelivery;

    this.prepared = prepared;
    this.moves = moves;
  }

  /** Activates a new queue, or applies a change to a known one. */
  public void define(DeclaredQueue queue) {
    LiveQueue live = liveQueues.get(queue.id());
    if (live != null) {
      if (live.settings.expiresMs() != queue.settings().expiresMs() || live.leaving) {
        // A new policy gives the queue its full time, not what is left of it.
        live.lastUsedMs = clock.nowMs();
      }
      follow(queue, live);
    } else if (queue.concerns(ownShard)) {
      activate(queue);
    }
  }

  /** Finds a queue. One that has moved away is activated again, to pass messages on. */
  public @Nullable LiveQueue find(long queueId) {
    LiveQueue live = liveQueues.get(queueId);
    if (live != null) {
      return live;
    }
    DeclaredQueue known = catalog.queue(queueId);
    return known == null || deleting.contains(queueId) ? null : activate(known);
  }

  private LiveQueue activate(DeclaredQueue queue) {
    LiveQueue live = new LiveQueue(queue, state.queue(queue.id()), clock.nowMs());
    liveQueues.add(live);
    if (!live.isStream()) {
      LinkConsumers.holdClaimed(live);
    }
    prepared.activate(live);
    follow(queue, live);
    return live;
  }

  /** Starts every queue anew from its stored state, which a primary's feeds may have changed. */
  public void reactivateAll() {
    for (LiveQueue stale : List.copyOf(liveQueues.all())) {
      DeclaredQueue known = catalog.queue(stale.id());
      if (known != null) {
        retire(stale);
        stale.state.releaseAll();
        activate(known);
      }
    }
  }

  private void retire(LiveQueue queue) {
    queue.deleted = true;
    for (Consumer consumer : List.copyOf(queue.consumers.all())) {
      consumer.cancelAndNotify();
    }
    expiry.reconsider(queue);
  }

  private void follow(DeclaredQueue queue, LiveQueue live) {
    live.definition = queue.definition();
    live.vhostId = queue.vhostId();
    live.settings = queue.settings();
    live.paused = queue.isPaused();
    live.leaving = !live.definition.shard().equals(ownShard);
    Placeholders.removeIfMoveEnded(commands, live);
    for (Consumer consumer : List.copyOf(live.consumers.all())) {
      live.consumers.offer(consumer);
      sendOnIfLeaving(consumer);
    }
    if (live.leaving) {

      moves.leave(live);
    }
    expiry.reconsider(live);
    liveQueues.changed(live);
    if (live.state.remembersIds()) {
      liveQueues.watch(live);
    }
  }

  /** If the consumer's queue has moved, tells it to subscribe again at the new shard. */
  void sendOnIfLeaving(Consumer consumer) {
    if (consumer.queue.leaving) {

      if (consumer.readSpec != null) {
        streamDelivery.announcePosition(consumer, true);
      }
      consumer.cancel();
      // A link is cancelled instead while it has yet to finish with this shard's numbers.
      int id = consumer.spec.id();
      boolean finishes = consumer.spec.isLink() && !LinkConsumers.isSettled(consumer);
      consumer.client.tell(finishes ? new Event.Cancelled(id) : new Event.Moved(id));
    }
  }

  public void forget(long queueId) {
    deleting.remove(queueId);
    LiveQueue queue = liveQueues.remove(queueId);
    if (queue == null) {
      return;
    }
    retire(queue);
    drops.add(DropReason.QUEUE_DELETED, queue.messages());
    commands.trail().dropping(queue.state, DropReason.QUEUE_DELETED);
    commands.deleteQueue(queueId);
  }

  public void deleteAndAnswer(
      ShardClient client, LiveQueue queue, long ticket, @Nullable String user) {
    Event.Status before = queue.status(ticket);
    Futures.logFailure(
        delete(queue, user).whenCompleteAsync((done, e) -> client.tell(before), executor),
        "delete a queue");
  }

  /**
   * Deletes here before the topology does, since only the shard can test a condition and act in one
   * step.
   */
  private CompletableFuture<Void> delete(LiveQueue queue, @Nullable String user) {
    forget(queue.id());
    deleting.add(queue.id());
    return commits.confirmLeadership().thenCompose(leads -> catalog.removeQueue(queue.id(), user));
  }

  public long nextExpiryMs() {
    return expiry.nextDueMs();
  }

  public void deleteExpired() {
    for (LiveQueue due = expiry.due(clock.nowMs()); due != null; due = expiry.due(clock.nowMs())) {
      Futures.logFailure(delete(due, null), "delete an expired queue");
    }
  }

  /** Puts off the expiry of a queue. */
  public void used(LiveQueue queue) {
    expiry.used(queue, clock.nowMs());
  }
}
