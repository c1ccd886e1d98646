package dev.warren.queues.state;

import java.util.concurrent.ThreadLocalRandom;
import java.util.function.ObjLongConsumer;

/**
 * A hash table from {@link KeyHash}es to numbers below 2^48 - 1, with 16 bytes a slot and no
 * objects.
 */
final class KeyTable {
  static final long ABSENT = -1;

  private static final int VALUE_BITS = 48;
  private static final long VALUE_MASK = (1L << VALUE_BITS) - 1;

  /**
   * Each slot is two longs: the hash's high part, then its low part above the value plus one. Zero
   * marks a free slot.
   */
  private long[] slots = new long[8];

  /**
   * A random multiplier. Without it, keys added in another table's order would cluster in this one.
   */
  private final long scatter = ThreadLocalRandom.current().nextLong() | 1;

  private int size;

  int size() {
    return size;
  }

  long get(KeyHash key) {
    return (slots[find(key.high(), key.low()) + 1] & VALUE_MASK) - 1;
  }

  /** Returns the value that it replaces. */
  long put(KeyHash key, long value) {
    int at = find(key.high(), key.low());
    long former = (slots[at + 1] & VALUE_MASK) - 1;
    slots[at] = key.high();
    slots[at + 1] = (long) key.low() << VALUE_BITS | (value + 1);
    if (former == ABSENT && ++size > slots.length / 8 * 3) {
      resize(slots.length * 2);
    }
    return former;
  }

  /** The key must be there. Later slots move up, so that no search meets a gap. */
  void remove(KeyHash key) {
    int mask = slots.length - 1;
    int gap = find(key.high(), key.low());
    for (int at = (gap + 2) & mask; slots[at + 1] != 0; at = (at + 2) & mask) {
      if (((at - home(slots[at])) & mask) >= ((at - gap) & mask)) {
        slots[gap] = slots[at];
        slots[gap + 1] = slots[at + 1];
        gap = at;
      }
    }
    slots[gap + 1] = 0;
    if (--size < slots.length / 32) {
      resize(slots.length / 2);
    }
  }

  void forEach(ObjLongConsumer<KeyHash> visitor) {
    for (int at = 0; at < slots.length; at += 2) {
      if (slots[at + 1] != 0) {
        visitor.accept(
            new KeyHash(slots[at], (int) (slots[at + 1] >>> VALUE_BITS)),
            (slots[at + 1] & VALUE_MASK) - 1);
      }
    }
  }

  /** Sizes the table for this many keys at once. */
  void expect(int keys) {
    int length = slots.length;
    while (keys > length / 8 * 3) {
      length *= 2;
    }
    resize(length);
  }

  private int find(long high, int low) {
    int at = home(high);
    while (slots[at + 1] != 0 && (slots[at] != high || slots[at + 1] >>> VALUE_BITS != low)) {
      at = (at + 2) & (slots.length - 1);
    }
    return at;
  }

  private int home(long high) {
    return (int) ((high * scatter) >>> Integer.SIZE) & (slots.length - 2);
  }

  private void resize(int length) {
    long[] old = slots;
    slots = new long[length];
    for (int from = 0; from < old.length; from += 2) {
      if (old[from + 1] != 0) {
        int at = find(old[from], (int) (old[from + 1] >>> VALUE_BITS));
        slots[at] = old[from];
        slots[at + 1] = old[from + 1];
      }
    }
  }
}
