package dev.warren.queues.state;

import java.util.BitSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The messages of a queue that have been replaced since a standby got them. Each takes a bit. */
final class UnsentReplacements {
  private static final int RANGE = 1024;

  private final QueueState queue;
  private final NavigableMap<Long, BitSet> byRange = new TreeMap<>();

  UnsentReplacements(QueueState queue) {
    this.queue = queue;
  }

  void add(Entry entry) {
    byRange
        .computeIfAbsent(entry.id() / RANGE, range -> new BitSet())
        .set((int) (entry.id() % RANGE));
  }

  /** For a standby that has been away: adds all that were ever replaced, below this sequence. */
  void addAll(Subqueue subqueue, long until) {
    for (Entry entry = subqueue.firstFrom(0);
        entry != null && entry.sequence() < until;
        entry = subqueue.firstFrom(entry.sequence() + 1)) {
      if (entry.wasReplaced()) {
        add(entry);
      }
    }
  }

  /** Returns the first that is still in the queue, and forgets those before it. */
  @Nullable Entry first() {
    for (Map.Entry<Long, BitSet> range; (range = byRange.firstEntry()) != null; ) {
      long id = range.getKey() * RANGE + range.getValue().nextSetBit(0);
      Entry entry = queue.find(id);
      if (entry != null) {
        return entry;
      }
      remove(id);
    }
    return null;
  }

  void remove(long id) {
    BitSet ids = byRange.isEmpty() ? null : byRange.get(id / RANGE);
    if (ids != null) {
      ids.clear((int) (id % RANGE));
      if (ids.isEmpty()) {
        byRange.remove(id / RANGE);
      }
    }
  }
}
