package dev.warren.storage;

import java.util.Arrays;

/**
 * Remembers some of the blocks that have just been verified, since each queue of a fan-out reads
 * the same ones in turn.
 */
final class VerifiedBlocks {
  private static final int SLOT_BITS = 9;
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  /** Segments are numbered from 1, so no block has the position 0. */
  private final long[] positions = new long[1 << SLOT_BITS];

  private boolean empty = true;

  boolean contains(long position) {
    return positions[slotOf(position)] == position;
  }

  void add(long position) {
    positions[slotOf(position)] = position;
    empty = false;
  }

  void clear() {
    if (!empty) {
      Arrays.fill(positions, 0);
      empty = true;
    }
  }

  private static int slotOf(long position) {
    return (int) ((position * GOLDEN_RATIO) >>> (Long.SIZE - SLOT_BITS));
  }
}
