package dev.warren.cluster.raft;

import io.netty.buffer.ByteBuf;

/**
 * The Raft metadata at the end of each log entry, in the journal and on the network alike.
 *
 * @param previousTerm the term of the entry before it, with which a damaged log is rebuilt
 *     backwards
 * @param committed an index that its writer knew to be committed, up to which a restart applies the
 *     log
 * @param topologyIndex the topology that its writer had seen
 * @param continues whether its commands count only together with those of the next entry
 * @param storesMessages whether it must wait while the disk is full
 */
public record EntryTrailer(
    long index,
    int term,
    int previousTerm,
    long committed,
    long topologyIndex,
    Kind kind,
    boolean continues,
    boolean storesMessages) {
  static final int BYTES = 35;
  private static final Kind[] KINDS = Kind.values();

  /** The ordinal is stored: add kinds at the end only. */
  public enum Kind {
    COMMANDS,
    /** Holds nothing. A leader begins its term with one. */
    EMPTY,
    /** Holds a {@link GroupMembers.Change}. */
    MEMBERS
  }

  static EntryTrailer atEndOf(ByteBuf bytes, int end) {
    int at = end - BYTES;
    return new EntryTrailer(
        bytes.getLong(at),
        bytes.getInt(at + 8),
        bytes.getInt(at + 12),
        bytes.getLong(at + 16),
        bytes.getLong(at + 24),
        KINDS[bytes.getByte(at + 32)],
        bytes.getBoolean(at + 33),
        bytes.getBoolean(at + 34));
  }

  static EntryTrailer of(ByteBuf entry) {
    return atEndOf(entry, entry.writerIndex());
  }

  public ByteBuf write(ByteBuf out) {
    out.writeLong(index)
        .writeInt(term)
        .writeInt(previousTerm)
        .writeLong(committed)
        .writeLong(topologyIndex);
    return out.writeByte(kind.ordinal()).writeBoolean(continues).writeBoolean(storesMessages);
  }

  EntryId id() {
    return new EntryId(index, term);
  }

  EntryId previous() {
    return new EntryId(index - 1, previousTerm);
  }
}
