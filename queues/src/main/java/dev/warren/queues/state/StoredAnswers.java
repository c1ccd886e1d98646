package dev.warren.queues.state;

import io.netty.buffer.ByteBuf;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a shard's answers to numbered requests until their senders have seen them, so that a repeat
 * gets the same answer.
 */
public final class StoredAnswers {
  /**
   * Ordered by when each was last answered. The first is evicted, as in {@link SenderSequences}.
   */
  private final Map<Long, NavigableMap<Long, byte[]>> bySender = new LinkedHashMap<>();

  StoredAnswers() {}

  public byte @Nullable [] to(long sender, long number) {
    Map<Long, byte[]> known = bySender.get(sender);
    return known == null ? null : known.get(number);
  }

  /** Reads a sender, a number, and an answer with its size. */
  void add(ByteBuf in, long seenBelow) {
    long sender = in.readLong();
    long number = in.readLong();
    byte[] answer = new byte[in.readInt()];
    in.readBytes(answer);
    NavigableMap<Long, byte[]> known =
        Objects.requireNonNullElseGet(bySender.remove(sender), TreeMap::new);
    known.headMap(seenBelow).clear();
    known.put(number, answer);
    bySender.put(sender, known);
    if (bySender.size() > SenderSequences.MAX_SENDERS) {
      bySender.remove(bySender.keySet().iterator().next());
    }
  }

  static ByteBuf write(ByteBuf out, long sender, long number, byte[] answer) {
    return out.writeLong(sender).writeLong(number).writeInt(answer.length).writeBytes(answer);
  }

  void write(ByteBuf out) {
    out.writeInt(bySender.values().stream().mapToInt(Map::size).sum());
    bySender.forEach(
        (sender, known) -> known.forEach((number, answer) -> write(out, sender, number, answer)));
  }

  /** A state of format version 1 ends before this part. */
  void read(ByteBuf in) {
    for (int left = in.isReadable() ? in.readInt() : 0; left > 0; left--) {
      add(in, 0);
    }
  }
}
