package dev.warren.queues.state;

import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.ObjLongConsumer;

/**
 * Remembers when a queue took each message id, for de-duplication. Ids are kept in generations, and
 * forgotten a generation at a time.
 */
public final class RecentIds {
  public static final long NOT_SEEN = KeyTable.ABSENT;

  private static final class Generation {
    final KeyTable seenMs = new KeyTable();
    long firstMs = Long.MAX_VALUE;
    long lastMs;
  }

  private final KeyMemory keyMemory;
  private final Deque<Generation> generations = new ArrayDeque<>(0);

  RecentIds(KeyMemory keyMemory) {
    this.keyMemory = keyMemory;
  }

  boolean isEmpty() {
    return generations.isEmpty();
  }

  public long seenMs(KeyHash id) {
    long latest = NOT_SEEN;
    for (Generation generation : generations) {
      latest = Math.max(latest, generation.seenMs.get(id));
    }
    return latest;
  }

  /** When the newest generation began, if there is one. */
  public long newestSinceMs() {
    return isEmpty() ? NOT_SEEN : generations.getLast().firstMs;
  }

  public boolean hasGenerationBefore(long timeMs) {
    return !isEmpty() && generations.getFirst().lastMs < timeMs;
  }

  public void forEach(ObjLongConsumer<KeyHash> visitor) {
    generations.forEach(generation -> generation.seenMs.forEach(visitor));
  }

  long newestMs() {
    return isEmpty() ? 0 : generations.getLast().lastMs;
  }

  /** Writes the ids of this time or later, each as the command that remembers it has it. */
  void writeSince(ByteBuf out, long sinceMs) {
    for (Generation generation : generations) {
      int start = out.writerIndex();
      if (generation.lastMs >= sinceMs) {
        generation.seenMs.forEach(
            (id, timeMs) -> {
              if (timeMs >= sinceMs) {
                boolean begins = out.writerIndex() == start && generation.firstMs > sinceMs;
                id.write(out.writeLong(timeMs).writeBoolean(begins));
              }
            });
      }
    }
  }

  void add(KeyHash id, long timeMs, boolean newGeneration) {
    if (newGeneration || isEmpty()) {
      generations.add(new Generation());
    }
    Generation newest = generations.getLast();
    newest.firstMs = Math.min(newest.firstMs, timeMs);
    newest.lastMs = Math.max(newest.lastMs, timeMs);
    keyMemory.keys += newest.seenMs.put(id, timeMs) == KeyTable.ABSENT ? KeyMemory.KEYS_PER_ID : 0;
  }

  void forgetBefore(long timeMs) {
    while (hasGenerationBefore(timeMs)) {
      keyMemory.keys -= (long) KeyMemory.KEYS_PER_ID * generations.removeFirst().seenMs.size();
    }
  }

  void write(ByteBuf out) {
    out.writeInt(generations.size());
    for (Generation generation : generations) {
      out.writeInt(generation.seenMs.size());
      generation.seenMs.forEach((id, timeMs) -> id.write(out).writeLong(timeMs));
    }
  }

  void read(ByteBuf in) {
    for (int left = in.readInt(); left > 0; left--) {
      int ids = in.readInt();
      generations.add(new Generation());
      generations.getLast().seenMs.expect(ids);
      for (; ids > 0; ids--) {
        add(KeyHash.read(in), in.readLong(), false);
      }
    }
  }
}
