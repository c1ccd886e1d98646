package dev.warren.broker.shard;

import dev.warren.broker.message.Message;
import dev.warren.broker.message.Notes;
import dev.warren.broker.queue.KeyHash;
import dev.warren.broker.queue.RecentIds;
import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import org.jspecify.annotations.Nullable;

/** Remembers the ids of the messages that a queue takes, for as long as its window. */
final class Duplicates {
  private static final int GENERATIONS_PER_WINDOW = 4;
  private static final long SHORTEST_GENERATION_MS = 1_000;

  private final Office office;

  Duplicates(Office office) {
    this.office = office;
  }

  /** What a queue judges a message by. A dead letter or a replay comes again on purpose. */
  static @Nullable KeyHash idOf(LiveQueue queue, Message message) {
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

  boolean isRepeat(LiveQueue queue, @Nullable KeyHash id) {
    long seenMs = id == null ? RecentIds.NOT_SEEN : queue.state.recentIds().seenMs(id);
    return seenMs != RecentIds.NOT_SEEN && isRecent(queue, seenMs);
  }

  boolean isRecent(LiveQueue queue, long timeMs) {
    return office.nowMs - timeMs < queue.settings.dedupWindowMs();
  }

  void remember(LiveQueue queue, KeyHash id, long timeMs) {
    long spanMs =
        Math.max(SHORTEST_GENERATION_MS, queue.settings.dedupWindowMs() / GENERATIONS_PER_WINDOW);
    office.commands.remember(
        queue.id(), id, timeMs, timeMs - queue.state.recentIds().newestSinceMs() > spanMs);
    office.watch(queue);
  }

  void forgetOld(LiveQueue queue) {
    long beforeMs = office.nowMs - queue.settings.dedupWindowMs();
    if (queue.state.remembersIds() && queue.state.recentIds().hasGenerationBefore(beforeMs)) {
      office.commands.forget(queue.id(), beforeMs);
    }
  }
}
