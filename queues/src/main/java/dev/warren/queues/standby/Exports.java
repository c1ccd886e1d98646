package dev.warren.queues.standby;

import dev.warren.codec.Octets;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.FeedSource;
import dev.warren.queues.state.ShardState;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Answers the standbys that follow this shard's queues. */
final class Exports {
  /**
   * A feed that is not asked for this long is dropped, so that a standby which has gone costs
   * nothing.
   */
  private static final long IDLE_MS = 30_000;

  private final StepClock clock;
  private final ShardState state;
  private final Commands commands;

  /** Used again for each batch, since fresh megabytes cost more than filling them. */
  private final ByteBuf batch = Unpooled.buffer(0);

  private final Map<String, FeedRun<FeedSource>> feeds = new HashMap<>();

  Exports(StepClock clock, ShardState state, Commands commands) {
    this.clock = clock;
    this.state = state;
    this.commands = commands;
  }

  /** Returns null if the request is not its feed's next. */
  Event.@Nullable Exported export(Request.Export request, Set<Long> absent, boolean passive) {
    Request.FeedStep step = request.step();
    if (step.number() == 0) {
      FeedRun<FeedSource> former =
          feeds.put(step.feed(), new FeedRun<>(step, new FeedSource(state, commands)));
      if (former != null) {
        former.end.close();
      }
    }
    FeedRun<FeedSource> feed = feeds.get(step.feed());
    if (feed == null || !feed.takes(step)) {
      return null;
    }
    feed.lastUsedMs = clock.nowMs();
    request.added().stream()
        .filter(cursor -> !absent.contains(cursor.queueId()))
        .forEach(cursor -> feed.end.add(cursor, request.salt()));
    ByteBuf out = batch.clear();
    boolean whole = feed.end.write(out, request.maxBytes());
    boolean settled =
        passive
            && state.queues().stream().allMatch(queue -> queue.id() > 0 || queue.messages() == 0);
    return new Event.Exported(
        request.ticket(),
        Octets.copyOf(out, 0, out.writerIndex()),
        whole,
        settled,
        clock.nowMs(),
        feed.end.transit(request.watch()),
        List.copyOf(absent));
  }

  void remove(long queueId) {
    feeds.values().forEach(feed -> feed.end.remove(queueId));
  }

  void dropIdle() {
    dropUsedBefore(clock.nowMs() - IDLE_MS);
  }

  void dropAll() {
    dropUsedBefore(Long.MAX_VALUE);
  }

  private void dropUsedBefore(long timeMs) {
    for (var each = feeds.values().iterator(); each.hasNext(); ) {
      FeedRun<FeedSource> feed = each.next();
      if (feed.lastUsedMs < timeMs) {
        feed.end.close();
        each.remove();
      }
    }
    if (feeds.isEmpty()) {
      batch.clear().capacity(0);
    }
  }
}
