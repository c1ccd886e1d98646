package dev.warren.storage;

import io.netty.buffer.ByteBuf;

/**
 * One Chronicle excerpt: the journal's stamp, then a block of {@code sequence, last synced
 * sequence, kind, continues, payload}. The stamp is random for each journal, so recovery can search
 * past damage without mistaking a message body for a record.
 */
final class RecordFormat {
  static final int HEADER_BYTES = 32;
  static final int ALIGNMENT = 4;

  private static final int BLOCK = 4;
  private static final int SEQUENCE = 12;
  private static final int SYNCED = 20;
  private static final int KIND = 28;
  private static final int CONTINUES = 30;

  private final Blocks blocks = new Blocks();
  private final int stamp;

  RecordFormat(int stamp) {
    this.stamp = stamp;
  }

  /** Completes the record that runs from {@code start} to the writer index. */
  void seal(
      ByteBuf bytes, int start, RecordKind kind, long sequence, long synced, boolean continues) {
    bytes.setLong(start + SEQUENCE, sequence);
    bytes.setLong(start + SYNCED, synced);
    bytes.setShort(start + KIND, kind.ordinal());
    bytes.setShort(start + CONTINUES, continues ? 1 : 0);
    blocks.end(bytes, start + BLOCK);
    bytes.setInt(start, stamp);
  }

  /** The index of the first intact record at or after {@code from}, or -1. */
  int find(ByteBuf bytes, int from) {
    return find(bytes, from, bytes.capacity());
  }

  /** As {@link #find(ByteBuf, int)}, for a record that begins before {@code limit}. */
  int find(ByteBuf bytes, int from, int limit) {
    int last = Math.min(limit - 1, bytes.capacity() - HEADER_BYTES);
    for (int at = align(from); at <= last; at += ALIGNMENT) {
      if (bytes.getInt(at) == stamp && blocks.isIntact(bytes, at + BLOCK)) {
        return at;
      }
    }
    return -1;
  }

  static int align(int index) {
    return (index + ALIGNMENT - 1) & -ALIGNMENT;
  }

  static int end(ByteBuf bytes, int start) {
    return start + BLOCK + Blocks.size(bytes, start + BLOCK);
  }

  static long sequence(ByteBuf bytes, int start) {
    return bytes.getLong(start + SEQUENCE);
  }

  static long synced(ByteBuf bytes, int start) {
    return bytes.getLong(start + SYNCED);
  }

  static RecordKind kind(ByteBuf bytes, int start) {
    return RecordKind.values()[bytes.getShort(start + KIND)];
  }

  /** Whether the record counts only together with the next one. */
  static boolean continues(ByteBuf bytes, int start) {
    return bytes.getShort(start + CONTINUES) != 0;
  }
}
