package dev.warren.routing;

/**
 * 64-bit hashes. Consistent-hash exchanges place messages by them, so changing one reorders users'
 * keys across an upgrade.
 */
final class Hashes {
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private Hashes() {}

  static long of(String text) {
    return of(text, 0, text.length(), 0);
  }

  static long of(String text, int start, int end, long seed) {
    long hash = seed;
    for (int i = start; i < end; i++) {
      hash = absorb(hash, text.charAt(i));
    }
    return mix(hash);
  }

  static long of(byte[] bytes) {
    long hash = 0;
    for (byte b : bytes) {
      hash = absorb(hash, b & 0xFF);
    }
    return mix(hash);
  }

  /** SplitMix64's finaliser: each bit of the input sways every bit of the result. */
  static long mix(long value) {
    long mixed = (value ^ (value >>> 30)) * 0xBF58476D1CE4E5B9L;
    mixed = (mixed ^ (mixed >>> 27)) * 0x94D049BB133111EBL;
    return mixed ^ (mixed >>> 31);
  }

  private static long absorb(long hash, int unit) {
    return Long.rotateLeft((hash + unit + 1) * GOLDEN_RATIO, 29);
  }
}
