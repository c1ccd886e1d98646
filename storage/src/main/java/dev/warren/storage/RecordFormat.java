package dev.warren.storage;

import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.List;

/**
 * The layout of a journal record: the journal's stamp, then a block of {@code sequence, last synced
 * sequence, kind, continues, payload}. The stamp is random for each journal, so recovery can search
 * past damage without mistaking a message body for a record.
 */
final class RecordFormat {
  static final int HEADER_BYTES = 32;
  static final int ALIGNMENT = 4;

  static final int BLOCK = 4;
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

  /** The first record in this range that is older than a sequence and has lost its stamp, or -1. */
  int findWiped(ByteBuf bytes, int from, int to, long before) {
    for (int at = align(from); at <= to - HEADER_BYTES; at += ALIGNMENT) {
      if (bytes.getInt(at) == 0
          && sequence(bytes, at) > 0
          && sequence(bytes, at) < before
          && blocks.isIntact(bytes, at + BLOCK)) {
        return at;
      }
    }
    return -1;
  }

  /**
   * The index of the record with this sequence, if it lies in this range and all of its damage is
   * in its stamp or in the content of the blocks that it holds. Otherwise -1.
   */
  int findDamaged(ByteBuf bytes, int from, int to, long sequence, Inspection.Visitor owner) {
    for (int at = align(from); at <= to - HEADER_BYTES; at += ALIGNMENT) {
      int length = bytes.getInt(at + BLOCK);
      if (sequence(bytes, at) == sequence
          && length >= HEADER_BYTES - SEQUENCE
          && length <= to - at - SEQUENCE) {
        List<Integer> inner =
            bytes.getShort(at + KIND) == RecordKind.COMMANDS.ordinal()
                ? owner.blocksIn(bytes, at + HEADER_BYTES, end(bytes, at))
                : blocksIn(bytes, at + HEADER_BYTES, end(bytes, at));
        if (blocks.isIntactAround(bytes, at + BLOCK, inner)) {
          return at;
        }
      }
    }
    return -1;
  }

  private static List<Integer> blocksIn(ByteBuf bytes, int start, int end) {
    List<Integer> found = new ArrayList<>();
    for (int at = start; Blocks.fits(bytes, at, end); at += Blocks.size(bytes, at)) {
      found.add(at);
    }
    return found;
  }

  /** The stamp of the first record, whatever the journal. Zero if there is none. */
  static int firstStamp(ByteBuf bytes) {
    Blocks blocks = new Blocks();
    int last = Math.min(SegmentAppender.MARGIN_BYTES, bytes.capacity() - HEADER_BYTES);
    for (int at = 0; at <= last; at += ALIGNMENT) {
      if (bytes.getInt(at + BLOCK) == HEADER_BYTES - SEQUENCE
          && blocks.isIntact(bytes, at + BLOCK)) {
        return bytes.getInt(at);
      }
    }
    return 0;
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

  /** Whether it is the empty record that every segment begins with. */
  static boolean isOpeningMark(ByteBuf bytes, int start) {
    return kind(bytes, start) == RecordKind.MARK && continues(bytes, start);
  }
}
