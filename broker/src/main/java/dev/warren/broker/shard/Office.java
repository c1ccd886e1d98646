package dev.warren.broker.shard;

import dev.warren.broker.counting.Count;
import dev.warren.broker.queue.Commands;
import dev.warren.broker.queue.ShardState;
import io.netty.util.collection.LongObjectHashMap;
import io.netty.util.collection.LongObjectMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** What the parts of a {@link Leader} share. */
final class Office {
  private record Gated(long ticket, CompletableFuture<Void> passed) {}

  final String shard;
  final Surroundings node;
  final ShardState state;
  final Commands commands;
  final CommitLog log;
  final DiskRoom room;

  /** Runs a task on the shard's thread, if this leader is still in office by then. */
  final Executor later;

  final LongObjectMap<LiveQueue> queues = new LongObjectHashMap<>();

  /** Read from the clock for each step, and for each task in it. */
  long nowMs;

  /** Set until consumers that outlived the last leader have said what they hold. */
  boolean paused = true;

  /** Rises whenever a queue may have changed. */
  long changes;

  /** The queues that are looked at once a second, for as long as time alone can change them. */
  final List<LiveQueue> watched = new ArrayList<>();

  private final Deque<LiveQueue> changed = new ArrayDeque<>();
  private final Deque<Gated> gated = new ArrayDeque<>();
  private long awaited;

  Office(
      String shard,
      Surroundings node,
      ShardState state,
      Commands commands,
      CommitLog log,
      Executor later) {
    this.shard = shard;
    this.node = node;
    this.state = state;
    this.commands = commands;
    this.log = log;
    this.room = new DiskRoom(node.disk());
    this.later = later;
    this.nowMs = node.clock().millis();
  }

  /** Asks that the commands so far be committed soon, and returns their ticket. */
  long awaitCommit() {
    awaited = commands.ticket();
    return awaited;
  }

  /**
   * Completes once the commands so far have shown that this leader was in office. One that was
   * frozen or cut off may have been replaced without knowing, and then it never does.
   */
  CompletableFuture<Void> stillInOffice() {
    if (!log.isReplicated()) {
      return CompletableFuture.completedFuture(null);
    }
    gated.add(new Gated(awaitCommit(), new CompletableFuture<>()));
    return gated.getLast().passed;
  }

  void passCommitted() {
    while (!gated.isEmpty() && gated.getFirst().ticket <= log.committed()) {
      gated.removeFirst().passed.complete(null);
    }
  }

  boolean isAwaitingCommit() {
    return awaited > log.committed();
  }

  /** Notes that a queue may have something to deliver or to drop. */
  void changed(LiveQueue queue) {
    changes++;
    if (!queue.listedAsChanged) {
      queue.listedAsChanged = true;
      changed.add(queue);
    }
  }

  void watch(LiveQueue queue) {
    if (!queue.watched) {
      queue.watched = true;
      watched.add(queue);
    }
  }

  boolean hasChanged() {
    return !changed.isEmpty();
  }

  @Nullable LiveQueue nextChanged() {
    LiveQueue queue = changed.poll();
    if (queue != null) {
      queue.listedAsChanged = false;
    }
    return queue;
  }

  void count(LiveQueue queue, Count count, long amount) {
    changes++;
    queue.counter().meter.add(count, amount, nowMs);
  }
}
