package dev.warren.routing;

import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * Computes Erlang's portable {@code phash2} of a list of binaries, so that a key goes to the same
 * queue as in RabbitMQ. It builds on Bob Jenkins's lookup2 hash.
 */
final class ErlangHash {
  private static final int GOLDEN_RATIO = 0x9E3779B9;
  private static final int BINARY_SEED = (int) (GOLDEN_RATIO * 13L);
  private static final int LIST_END_SEED = (int) (GOLDEN_RATIO * 2L);
  private static final int LIST_END = 2;
  private static final int RANGE = 1 << 27;
  private static final int BLOCK_BYTES = 12;

  /** The three shifts of each of the three rounds of mixing. */
  private static final int[] SHIFTS = {13, 8, 13, 12, 16, 5, 3, 10, 15};

  private int a;
  private int b;
  private int c;

  private ErlangHash() {}

  static int of(List<String> texts) {
    ErlangHash hash = new ErlangHash();
    texts.forEach(text -> hash.absorb(text.getBytes(StandardCharsets.UTF_8)));
    hash.a = LIST_END_SEED + LIST_END;
    hash.b = LIST_END_SEED;
    hash.mix();
    return hash.c & (RANGE - 1);
  }

  private void absorb(byte[] bytes) {
    c += BINARY_SEED;
    if (bytes.length == 0) {
      return;
    }
    a = GOLDEN_RATIO;
    b = GOLDEN_RATIO;
    for (int at = 0; at <= bytes.length; at += BLOCK_BYTES) {
      a += word(bytes, at);
      b += word(bytes, at + 4);
      // The last block, which may be empty, gives its lowest byte to the length.
      c +=
          at + BLOCK_BYTES <= bytes.length
              ? word(bytes, at + 8)
              : (word(bytes, at + 8) << 8) + bytes.length;
      mix();
    }
  }

  /** Reads four bytes, the lowest first, and zeros beyond the end. */
  private static int word(byte[] bytes, int at) {
    int word = 0;
    for (int i = Math.min(at + 4, bytes.length) - 1; i >= at; i--) {
      word = word << 8 | (bytes[i] & 0xFF);
    }
    return word;
  }

  private void mix() {
    for (int i = 0; i < SHIFTS.length; i += 3) {
      a = (a - b - c) ^ (c >>> SHIFTS[i]);
      b = (b - c - a) ^ (a << SHIFTS[i + 1]);
      c = (c - a - b) ^ (b >>> SHIFTS[i + 2]);
    }
  }
}
