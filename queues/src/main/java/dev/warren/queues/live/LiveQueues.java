package dev.warren.queues.live;

import dev.warren.queues.report.Count;
import io.netty.util.collection.LongObjectHashMap;
import io.netty.util.collection.LongObjectMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** All queues of a shard's leader, with lists of those that have work to do. */
public final class LiveQueues {
  private final StepClock clock;

  private final LongObjectMap<LiveQueue> byId = new LongObjectHashMap<>();
  private final Deque<LiveQueue> changed = new ArrayDeque<>();

  /** These are looked at once a second, for as long as time alone can change them. */
  private final List<LiveQueue> watched = new ArrayList<>();

  private boolean recovering = true;
  private long version;

  public LiveQueues(StepClock clock) {
    this.clock = clock;
  }

  public @Nullable LiveQueue get(long id) {
    return byId.get(id);
  }

  public Collection<LiveQueue> all() {
    return byId.values();
  }

  public void add(LiveQueue queue) {
    byId.put(queue.id(), queue);
  }

  public @Nullable LiveQueue remove(long id) {
    return byId.remove(id);
  }

  /**
   * True after a failover, until the surviving consumers have reported what they hold. Nothing may
   * be delivered or expired before then.
   */
  public boolean isRecovering() {
    return recovering;
  }

  public void endRecovery() {
    recovering = false;
  }

  /** Rises whenever a queue may have changed. */
  public long version() {
    return version;
  }

  /** Records that a queue may have something to deliver or to drop. */
  public void changed(LiveQueue queue) {
    version++;
    if (!queue.listedAsChanged) {
      queue.listedAsChanged = true;
      changed.add(queue);
    }
  }

  public boolean anyChanged() {
    return !changed.isEmpty();
  }

  public @Nullable LiveQueue nextChanged() {
    LiveQueue queue = changed.poll();
    if (queue != null) {
      queue.listedAsChanged = false;
    }
    return queue;
  }

  public void watch(LiveQueue queue) {
    if (!queue.watched) {
      queue.watched = true;
      watched.add(queue);
    }
  }

  public boolean anyWatched() {
    return !watched.isEmpty();
  }

  /** Visits the watched queues. The visitor returns whether to go on watching. */
  public void sweepWatched(Predicate<LiveQueue> visitor) {
    watched.removeIf(
        queue -> {
          queue.watched = visitor.test(queue);
          return !queue.watched;
        });
  }

  public void count(LiveQueue queue, Count count, long amount) {
    version++;
    QueueCounter counter = queue.counter();
    counter.countedMs = clock.nowMs();
    counter.meter.add(count, amount, counter.countedMs);
  }
}
