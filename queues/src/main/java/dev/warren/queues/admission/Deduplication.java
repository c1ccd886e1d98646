package dev.warren.queues.admission;

import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.KeyHash;
import dev.warren.queues.state.RecentIds;
import org.jspecify.annotations.Nullable;

/**
 * Detects duplicates by {@code message_id}. It remembers the ids that a queue has taken for as long
 * as its {@code dedup-window}.
 */
public final class Deduplication {
  private static final int GENERATIONS_PER_WINDOW = 4;
  private static final long MIN_GENERATION_MS = 1_000;

  private final StepClock clock;
  private final Commands commands;
  private final LiveQueues liveQueues;

  public Deduplication(StepClock clock, Commands commands, LiveQueues liveQueues) {
    this.clock = clock;
    this.commands = commands;
    this.liveQueues = liveQueues;
  }

  /**
   * Returns the hash of a message's id, or null if it is exempt. Dead letters and messages that an
   * operator resends are, since they repeat on purpose.
   */
  public static @Nullable KeyHash idOf(LiveQueue queue, Message message) {
    if (queue.settings.dedupWindowMs() == 0) {
      return null;
    }
    Octets id = message.properties().messageIdOctets();
    FieldTable notes = message.notes();
    return id == null
            || id.length() == 0
            || notes.get(Notes.TRAIL) != null
            || notes.get(Notes.RESENT) != null
        ? null
        : KeyHash.of(queue.id(), id);
  }

  public boolean isRepeat(LiveQueue queue, @Nullable KeyHash id) {
    long seenMs = id == null ? RecentIds.NOT_SEEN : queue.state.recentIds().seenMs(id);
    return seenMs != RecentIds.NOT_SEEN && isRecent(queue, seenMs);
  }

  public boolean isRecent(LiveQueue queue, long timeMs) {
    return clock.nowMs() - timeMs < queue.settings.dedupWindowMs();
  }

  public void remember(LiveQueue queue, KeyHash id, long timeMs) {
    long spanMs =
        Math.max(MIN_GENERATION_MS, queue.settings.dedupWindowMs() / GENERATIONS_PER_WINDOW);
    commands.remember(
        queue.id(), id, timeMs, timeMs - queue.state.recentIds().newestSinceMs() > spanMs);
    liveQueues.watch(queue);
  }

  public void forgetOld(LiveQueue queue) {
    long beforeMs = clock.nowMs() - queue.settings.dedupWindowMs();
    if (queue.state.remembersIds() && queue.state.recentIds().hasGenerationBefore(beforeMs)) {
      commands.forget(queue.id(), beforeMs);
    }
  }
}
