package dev.warren.cluster.raft;

import io.netty.buffer.ByteBuf;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the entries that a follower has just received until they are applied. To read them back
 * from its journal would cost page faults, or their decryption.
 */
final class ArrivedEntries {
  /** Each entry keeps its whole frame, so those of a follower that catches up are read back. */
  private static final long MAX_BYTES = 2 << 20;

  private final NavigableMap<Long, ByteBuf> byPosition = new TreeMap<>();
  private long bytes;

  void add(long position, ByteBuf entry) {
    if (bytes + entry.readableBytes() <= MAX_BYTES) {
      bytes += entry.readableBytes();
      byPosition.put(position, entry.slice().retain());
    }
  }

  @Nullable ByteBuf get(long position) {
    return byPosition.get(position);
  }

  void releaseBefore(long position) {
    while (!byPosition.isEmpty() && byPosition.firstKey() < position) {
      ByteBuf entry = byPosition.pollFirstEntry().getValue();
      bytes -= entry.readableBytes();
      entry.release();
    }
  }
}
