package dev.warren.queues.lifecycle;

import dev.warren.queues.definition.QueueSettings;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.state.Entry;
import java.util.Comparator;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Orders a shard's unused queues that have {@code x-expires} by when they are to be deleted. */
final class QueueExpiry {
  private final NavigableSet<LiveQueue> unused =
      new TreeSet<>(
          Comparator.<LiveQueue>comparingLong(queue -> queue.expiresAtMs)
              .thenComparingLong(LiveQueue::id));

  void used(LiveQueue queue, long nowMs) {
    queue.lastUsedMs = nowMs;
    reconsider(queue);
  }

  void reconsider(LiveQueue queue) {
    if (queue.expiresAtMs != Entry.NEVER) {
      unused.remove(queue);
      queue.expiresAtMs = Entry.NEVER;
    }
    long expiresMs = queue.settings.expiresMs();
    if (expiresMs != QueueSettings.UNLIMITED
        && queue.consumers.size() == 0
        && !queue.deleted
        && !queue.leaving) {
      queue.expiresAtMs = queue.lastUsedMs + expiresMs;
      unused.add(queue);
    }
  }

  long nextDueMs() {
    return unused.isEmpty() ? Entry.NEVER : unused.first().expiresAtMs;
  }

  @Nullable LiveQueue due(long nowMs) {
    return nextDueMs() <= nowMs ? unused.first() : null;
  }
}
