package dev.warren.broker.standby;

import dev.warren.broker.topology.ErasureRecord;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.SiteRole;
import dev.warren.concurrent.Futures;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.Erasure;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out up to when the primary's erasures are done at a standby. The feeds bring the removals,
 * and have the files scrubbed for them. But no feed reaches deleted queues, kept ones or the trail,
 * so each erasure also gets a sweep here, once all that the primary has removed is gone.
 */
final class ErasureFollower {
  private static final int ERASURES_PER_SWEEP = 256;

  /** The first may end with a batch that lacks a queue whose deletion is not yet known here. */
  private static final int CATCH_UPS = 2;

  private static final class Sweep {
    final Set<Long> erasureIds = new HashSet<>();
    final Set<String> unanswered = new HashSet<>();
    final Map<String, Long> numbers = new HashMap<>();
    long beforeMs = Long.MAX_VALUE;
    long awaitedMs;
    int catchUps;
  }

  private final Site site;
  private final Board board;
  private final ShardCalls shards;
  private final Set<SiteMessage.Removed> heard = new HashSet<>();

  /** The erasures that need a sweep, each with a time of the primary's at which it did not yet. */
  private final Map<Long, Long> due = new LinkedHashMap<>();

  private @Nullable Sweep sweep;

  // Once each shard here has scrubbed this many erasures, the feeds have followed that moment's.
  private Map<String, Long> awaited = Map.of();
  private long awaitedAsOfMs;
  private long followedAsOfMs;

  ErasureFollower(Site site, Board board, ShardCalls shards) {
    this.site = site;
    this.board = board;
    this.shards = shards;
  }

  /** Takes what a description says, and the moment of the one before. */
  void hear(List<SiteMessage.Removed> removed, Moment before) {
    heard.removeIf(each -> running(each.erasureId()).findAny().isEmpty());
    for (SiteMessage.Removed each : removed) {
      if (heard.add(each)) {
        due.putIfAbsent(each.erasureId(), before.primaryMs());
      }
    }
  }

  private Stream<Erasure> running(long id) {
    return Stream.ofNullable(site.topology().erasures().get(id))
        .filter(record -> !record.isDone())
        .map(ErasureRecord::erasure);
  }

  /** On the primary's clock: what was erased before then is in no file here. */
  long erasedAsOfMs() {
    long sweptMs =
        sweep != null ? sweep.beforeMs : due.values().stream().findFirst().orElse(Long.MAX_VALUE);
    return Math.min(followedAsOfMs, sweptMs);
  }

  /** The standby has everything of this moment. */
  void advance(Moment whole, Collection<Feed> feeds) {
    if (board.hasScrubbed(awaited)) {
      followedAsOfMs = awaitedAsOfMs;
      awaitedAsOfMs = whole.primaryMs();
      awaited =
          feeds.stream()
              .filter(feed -> feed.erasures > 0)
              .collect(
                  Collectors.toMap(feed -> feed.ends.target(), feed -> feed.erasures, Math::max));
    }
    if (sweep == null) {
      sweep = due.isEmpty() ? null : nextSweep();
    } else if (sweep.catchUps == CATCH_UPS) {
      sweep = sweep.unanswered.isEmpty() && board.hasScrubbed(sweep.numbers) ? null : sweep;
    } else if (whole.askedMs() > sweep.awaitedMs && board.knowsAllShards()) {
      sweep.awaitedMs = site.nowMs();
      if (++sweep.catchUps == CATCH_UPS) {
        begin(sweep);
      }
    }
  }

  private Sweep nextSweep() {
    Sweep next = new Sweep();
    next.awaitedMs = site.nowMs();
    for (long id : due.keySet().stream().limit(ERASURES_PER_SWEEP).toList()) {
      next.erasureIds.add(id);
      next.beforeMs = Math.min(next.beforeMs, due.remove(id));
    }
    return next;
  }

  private void begin(Sweep begun) {
    List<Erasure> erasures =
        begun.erasureIds.stream()
            .flatMap(this::running)
            .map(erasure -> erasure.asAnother(QueueDefinition.newId()))
            .toList();
    List<Long> followed =
        site.topology().queues().stream()
            .filter(queue -> !SiteRole.isKept(queue.name()))
            .map(Queue::id)
            .toList();
    for (String shard : board.shards()) {
      begun.unanswered.add(shard);
      Futures.whenDone(
          shards.ask(shard, ticket -> new Request.Sweep(ticket, erasures, followed)),
          (answer, failure) -> {
            begun.unanswered.remove(shard);
            // Only a shard that is gone refuses.
            if (answer instanceof Event.Swept swept) {
              swept.sweeps().forEach(each -> begun.numbers.merge(shard, each.number(), Math::max));
            }
          });
    }
  }
}
