package dev.warren.amqp10.filter;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The pattern of a {@code LIKE}. It matches in one pass, with a few steps for each character. */
final class LikePattern {
  /** Stands for {@code _} among the code points. */
  static final int ANY = -1;

  /** The most characters between one {@code %} and the next. */
  static final int MAX_INNER_CHARS = 256;

  private final int[] prefix;

  /** Null if the pattern has no {@code %}. */
  private final int @Nullable [] suffix;

  private final List<Search> inner;

  /** Takes the code points before, between and after the pattern's {@code %} signs. */
  LikePattern(List<int[]> parts) {
    int last = parts.size() - 1;
    prefix = parts.get(0);
    suffix = last == 0 ? null : parts.get(last);
    inner =
        parts.stream()
            .limit(last)
            .skip(1)
            .filter(part -> part.length > 0)
            .map(Search::new)
            .toList();
  }

  boolean matches(String text) {
    int[] chars = text.codePoints().toArray();
    if (suffix == null) {
      return chars.length == prefix.length && isAt(prefix, chars, 0);
    }
    int at = prefix.length;
    int end = chars.length - suffix.length;
    if (end < at || !isAt(prefix, chars, 0) || !isAt(suffix, chars, end)) {
      return false;
    }
    // The earliest place for each part leaves the most room for the others.
    for (int i = 0; i < inner.size() && at >= 0; i++) {
      at = inner.get(i).endOfFirst(chars, at, end);
    }
    return at >= 0;
  }

  private static boolean isAt(int[] part, int[] chars, int at) {
    return IntStream.range(0, part.length)
        .allMatch(i -> part[i] == ANY || part[i] == chars[at + i]);
  }

  /** Finds one part by the shift-and method, which has a bit for each of its characters. */
  private static final class Search {
    private final int lastBit;
    private final long[] wildcards;
    private final Map<Integer, long[]> places = new HashMap<>();

    Search(int[] part) {
      lastBit = part.length - 1;
      int words = lastBit / Long.SIZE + 1;
      wildcards = new long[words];
      for (int i = 0; i < part.length; i++) {
        long[] bits =
            part[i] == ANY ? wildcards : places.computeIfAbsent(part[i], unseen -> new long[words]);
        bits[i / Long.SIZE] |= 1L << (i % Long.SIZE);
      }
    }

    /** Returns the index after its first occurrence in this range, or -1. */
    int endOfFirst(int[] chars, int from, int to) {
      long[] matched = new long[wildcards.length];
      for (int at = from; at < to; at++) {
        long[] fitting = places.getOrDefault(chars[at], wildcards);
        long carry = 1;
        for (int word = 0; word < matched.length; word++) {
          long before = matched[word];
          matched[word] = ((before << 1) | carry) & (fitting[word] | wildcards[word]);
          carry = before >>> (Long.SIZE - 1);
        }
        if ((matched[lastBit / Long.SIZE] & (1L << (lastBit % Long.SIZE))) != 0) {
          return at + 1;
        }
      }
      return -1;
    }
  }
}
