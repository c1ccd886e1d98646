package dev.warren.broker.queue;

import org.jspecify.annotations.Nullable;

/** One bit for each entry of a page. Null stands for all clear, which most pages are. */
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
}
