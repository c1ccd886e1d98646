package dev.warren.broker.access;

import com.google.re2j.PatternSyntaxException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A regular expression on RE2/J, which matches in linear time. It is used for printable ASCII only:
 * beyond that, RE2 and PCRE disagree on case, white space and the end of a line.
 */
public final class LinearPattern {
  /** RE2 unrolls counted repeats, and each character of a name may visit all of the result. */
  private static final double MAX_UNROLLED = 4096;

  private static final Pattern DISPUTED_ESCAPE = Pattern.compile("\\\\[\\w&&[^AbBdDEQsSwWz_]]");
  private static final Pattern COUNT = Pattern.compile("(\\))?\\{(?:\\d++,(?=\\d))?(\\d++),?}");

  private final com.google.re2j.Pattern pattern;

  private LinearPattern(com.google.re2j.Pattern pattern) {
    this.pattern = pattern;
  }

  /**
   * Returns null if RE2 cannot express the pattern, might misread it, or would unroll it too far.
   */
  static @Nullable LinearPattern of(String regex) {
    if (!canRead(regex)
        || DISPUTED_ESCAPE.matcher(regex).find()
        || unrolledSize(regex) > MAX_UNROLLED) {
      return null;
    }
    try {
      return new LinearPattern(com.google.re2j.Pattern.compile(regex));
    } catch (PatternSyntaxException | StackOverflowError e) {
      return null;
    }
  }

  static boolean canRead(String text) {
    return text.chars().allMatch(c -> c >= ' ' && c <= '~');
  }

  /**
   * Returns an upper bound on the unrolled size, taking every repeated group to be the whole
   * pattern.
   */
  public static double unrolledSize(String regex) {
    // An empty quote may stand between a group and its count.
    boolean mayHideGroup = regex.contains("\\Q\\E");
    double size = regex.length();
    double copies = 1;
    for (Matcher count = COUNT.matcher(regex); count.find(); ) {
      double times = Math.max(1, Double.parseDouble(count.group(2)));
      if (count.group(1) == null && !mayHideGroup) {
        size += times;
      } else {
        copies *= times;
      }
    }
    return size * copies;
  }

  boolean matches(String name) {
    return pattern.matcher(name).find();
  }
}
