package dev.warren.queues.state;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/**
 * Bit sets with one bit for each entry of an index {@link Page}. Null stands for all clear, the
 * usual case.
 */
final class PageBits {
  static final int WORDS = Page.CAPACITY / Long.SIZE;

  private PageBits() {}

  static boolean get(long @Nullable [] bits, int index) {
    return (word(bits, index >>> 6) & 1L << index) != 0;
  }

  static long word(long @Nullable [] bits, int word) {
    return bits == null ? 0 : bits[word];
  }

  static long[] set(long @Nullable [] bits, int index) {
    long[] result = bits == null ? new long[WORDS] : bits;
    result[index >>> 6] |= 1L << index;
    return result;
  }

  /** Returns whether the bit was set. */
  static boolean clear(long @Nullable [] bits, int index) {
    if (bits == null || !get(bits, index)) {
      return false;
    }
    bits[index >>> 6] &= ~(1L << index);
    return true;
  }

  /** The first clear bit from this one on, or the capacity of a page. */
  static int nextClear(long @Nullable [] bits, int from) {
    for (int word = from >>> 6; word < WORDS; word++) {
      long clear = ~word(bits, word) & (word == from >>> 6 ? -1L << from : -1L);
      if (clear != 0) {
        return (word << 6) + Long.numberOfTrailingZeros(clear);
      }
    }
    return Page.CAPACITY;
  }

  /** How many bits below this one are set. */
  static int countBelow(long @Nullable [] bits, int index) {
    int count = 0;
    for (int word = 0; bits != null && word << 6 < index; word++) {
      count += Long.bitCount(word == index >>> 6 ? bits[word] & ~(-1L << index) : bits[word]);
    }
    return count;
  }

  static void write(ByteBuf out, long @Nullable [] bits, int count) {
    out.writeBoolean(bits != null);
    for (int word = 0; bits != null && word << 6 < count; word++) {
      out.writeLong(bits[word]);
    }
  }

  static long @Nullable [] read(ByteBuf in, int count) {
    long[] bits = in.readBoolean() ? new long[WORDS] : null;
    for (int word = 0; bits != null && word << 6 < count; word++) {
      bits[word] = in.readLong();
    }
    return bits;
  }
}
