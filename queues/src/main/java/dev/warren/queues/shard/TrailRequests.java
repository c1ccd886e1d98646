package dev.warren.queues.shard;

import dev.warren.codec.Octets;
import dev.warren.queues.definition.QueueCatalog;
import dev.warren.queues.live.DeliveredMarks;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.KeyHash;
import dev.warren.queues.state.TrailRecorder;
import dev.warren.queues.trail.QueueView;
import dev.warren.queues.trail.TrailPages;
import dev.warren.queues.trail.TrailSearch;
import java.util.Map;
import java.util.TreeMap;

/** Answers questions about a shard's trail, and keeps it within its limits. */
final class TrailRequests implements QueueView {
  private static final long TRIM_INTERVAL_MS = 1_000;

  private final String ownShard;
  private final StepClock clock;
  private final QueueCatalog catalog;
  private final TrailPages pages;
  private final TrailRecorder recorder;
  private final LiveQueues liveQueues;
  private final DeliveredMarks marks;
  private long trimmedMs;

  TrailRequests(
      String ownShard,
      StepClock clock,
      QueueCatalog catalog,
      TrailPages pages,
      TrailRecorder recorder,
      LiveQueues liveQueues,
      DeliveredMarks marks) {
    this.ownShard = ownShard;
    this.clock = clock;
    this.catalog = catalog;
    this.pages = pages;
    this.recorder = recorder;
    this.liveQueues = liveQueues;
    this.marks = marks;
  }

  Event.Answer answer(Request.ToTrail request) {
    recorder.flush();
    if (request instanceof Request.FindTrail find) {
      long fromMs = clock.nowMs() - catalog.trailLimits().maxAgeMs();
      long keyTag = KeyHash.unsalted(Octets.of(find.query().key())).tag();
      return new Event.TrailFound(
          find.ticket(), ownShard, TrailSearch.run(pages, this, find.query(), keyTag, fromMs));
    }
    return new Event.TrailMeasured(request.ticket(), pages.usage());
  }

  void beginStep() {
    recorder.setTime(clock.nowMs());
  }

  void endStep() {
    recorder.flush();
    // The wall clock may have been set back.
    if (!pages.isEmpty() && Math.abs(clock.nowMs() - trimmedMs) >= TRIM_INTERVAL_MS) {
      trimmedMs = clock.nowMs();
      recorder.trim(catalog.trailLimits());
    }
  }

  long nextDueMs() {
    return pages.isEmpty() ? Entry.NEVER : trimmedMs + TRIM_INTERVAL_MS;
  }

  @Override
  public Presence presenceOf(long queueId, long messageId) {
    LiveQueue queue = liveQueues.get(queueId);
    Entry entry = queue == null ? null : queue.state.find(messageId);
    if (queue == null || entry == null) {
      return Presence.GONE;
    } else if (entry.isHeld()) {
      return Presence.HELD;
    }
    return queue.isStream() || marks.of(queue, entry.subqueue()).wasDelivered(entry)
        ? Presence.READY
        : Presence.NEVER_DELIVERED;
  }

  @Override
  public Map<Octets, Long> readersOf(long queueId) {
    LiveQueue queue = liveQueues.get(queueId);
    Map<Octets, Long> readers = new TreeMap<>();
    if (queue != null) {
      queue.state.stream().consumerOffsets().forEach((name, at) -> readers.put(name, at.next()));
    }
    return readers;
  }
}
