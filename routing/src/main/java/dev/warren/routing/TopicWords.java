package dev.warren.routing;

import java.util.concurrent.ThreadLocalRandom;

/**
 * Finds and identifies the words of a topic key in place.
 *
 * <p>Dots separate words, and a word may be empty: {@code "a."} has two words. Only the empty key
 * has none. A position is the index where a word starts, or past the key's length once all words
 * are used.
 */
final class TopicWords {
  private static final int BITS_PER_CHAR = 7;
  private static final int MAX_PACKED_CHARS = 9;

  /** Clients do not know the seed, so they cannot pick words that collide. */
  private static final long SEED = ThreadLocalRandom.current().nextLong();

  private TopicWords() {}

  static int first(String key) {
    return key.isEmpty() ? 1 : 0;
  }

  static boolean isPastLast(String key, int position) {
    return position > key.length();
  }

  /** Where the word at {@code position} ends. The next position is one further. */
  static int end(String key, int position) {
    int dot = key.indexOf('.', position);
    return dot < 0 ? key.length() : dot;
  }

  /**
   * Returns a number that identifies the word. A short ASCII word is packed into it whole, so the
   * trie neither stores nor fetches its text. Any other word gets a negative hash.
   */
  static long code(String key, int start, int end) {
    if (end - start > MAX_PACKED_CHARS) {
      return hashed(key, start, end);
    }
    long packed = 0;
    for (int i = start; i < end; i++) {
      char c = key.charAt(i);
      if (c == 0 || c >= 1 << BITS_PER_CHAR) {
        return hashed(key, start, end);
      }
      packed = packed << BITS_PER_CHAR | c;
    }
    return packed;
  }

  /** Whether no other word has this code. */
  static boolean isExact(long code) {
    return code >= 0;
  }

  static int spread(long code) {
    return (int) Hashes.mix(code + SEED);
  }

  private static long hashed(String key, int start, int end) {
    return Hashes.of(key, start, end, SEED) | Long.MIN_VALUE;
  }
}
