package dev.warren.queues.standby;

import dev.warren.queues.journal.DiskSpace;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.FeedCursor;
import dev.warren.queues.state.FeedTarget;
import dev.warren.queues.state.ShardState;
import dev.warren.queues.state.Staging;
import io.netty.util.collection.LongObjectHashMap;
import io.netty.util.collection.LongObjectMap;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes a primary's batches into this shard of a standby. */
final class Imports {
  private final ShardState state;
  private final Commands commands;
  private final DiskSpace disk;
  private final LiveQueues liveQueues;
  private final Map<String, FeedRun<FeedTarget>> feeds = new HashMap<>();

  /** The one run that may change each queue: the last that has asked for its cursor. */
  private final LongObjectMap<Long> runsByQueue = new LongObjectHashMap<>();

  Imports(ShardState state, Commands commands, DiskSpace disk, LiveQueues liveQueues) {
    this.state = state;
    this.commands = commands;
    this.disk = disk;
    this.liveQueues = liveQueues;
  }

  /** Returns null if the request is not its feed's next. */
  Event.@Nullable Cursors add(Request.FindCursors request, Request.FeedStep step) {
    Long run = step.run();
    if (step.number() == 0) {
      feeds.put(
          step.feed(),
          new FeedRun<>(
              step, new FeedTarget(state, commands, id -> run.equals(runsByQueue.get(id)))));
    }
    if (next(step) == null) {
      return null;
    }
    request.queueIds().forEach(id -> runsByQueue.put(id, run));
    return new Event.Cursors(
        request.ticket(), request.queueIds().stream().map(id -> FeedCursor.of(state, id)).toList());
  }

  /** Returns null if the request is not its feed's next. */
  Event.@Nullable Imported apply(Request.Import request) {
    FeedTarget target = next(request.step());
    if (target == null) {
      return null;
    }
    boolean fits = disk.take(request.batch().length());
    List<Long> changed = new ArrayList<>();
    boolean applied =
        fits && target.apply(request.batch().asBuffer(), request.step().number(), changed::add);
    changed.forEach(this::changed);
    if (!applied) {
      feeds.remove(request.step().feed());
    }
    return fits && !applied
        ? null
        : new Event.Imported(request.ticket(), fits, target.hasHeld(), state.erasures().count());
  }

  /** Returns null if the request is not its feed's next. */
  Event.@Nullable Imported release(Request.Release request) {
    FeedTarget target = next(request.step());
    if (target == null) {
      return null;
    }
    target.release(request.number(), this::changed);
    return new Event.Imported(request.ticket(), true, false, state.erasures().count());
  }

  private void changed(long queueId) {
    LiveQueue queue = liveQueues.get(queueId);
    if (queue != null) {
      liveQueues.changed(queue);
      if (queue.state.remembersIds()) {
        liveQueues.watch(queue);
      }
    }
  }

  private @Nullable FeedTarget next(Request.FeedStep step) {
    FeedRun<FeedTarget> feed = feeds.get(step.feed());
    return feed != null && feed.takes(step) ? feed.end : null;
  }

  void remove(long queueId) {
    runsByQueue.remove(queueId);
    Staging.discard(state, commands, queueId);
  }

  /** Ends all feeds, and drops what they had staged. */
  void end() {
    feeds.clear();
    liveQueues.all().forEach(queue -> remove(queue.id()));
  }
}
