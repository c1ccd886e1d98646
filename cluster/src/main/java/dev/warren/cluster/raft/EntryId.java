package dev.warren.cluster.raft;

import dev.warren.codec.record.Tag;
import io.netty.buffer.ByteBuf;

/**
 * Names an entry on every node: two entries with one index and term are the same, as are all before
 * them.
 */
@Tag("EntryId")
public record EntryId(@Tag("index") long index, @Tag("term") int term) {
  /** Stands for the end of a log that is not known. No other is as new. */
  static final EntryId UNKNOWN = new EntryId(Long.MAX_VALUE, Integer.MAX_VALUE);

  /** Whether a log that ends here is at least as new as one that ends there. */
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
