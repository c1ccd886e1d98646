package dev.warren.cluster.raft;

import dev.warren.codec.record.Tag;
import io.netty.buffer.ByteBuf;

/**
 * Identifies a Raft log entry. Two entries with the same index and term are equal, as are all
 * before them.
 */
@Tag("EntryId")
public record EntryId(@Tag("index") long index, @Tag("term") int term) {
  /** Stands for an unknown end of a log. No real entry is as up to date. */
  static final EntryId UNKNOWN = new EntryId(Long.MAX_VALUE, Integer.MAX_VALUE);

  /**
   * Returns whether a log that ends here is at least as up to date as one that ends at {@code
   * other}.
   */
  boolean reaches(EntryId other) {
    return term != other.term ? term > other.term : index >= other.index;
  }

  static EntryId read(ByteBuf in) {
    return new EntryId(in.readLong(), in.readInt());
  }

  ByteBuf write(ByteBuf out) {
    return out.writeLong(index).writeInt(term);
  }
}
