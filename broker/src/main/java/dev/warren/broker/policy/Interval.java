package dev.warren.broker.policy;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A length of time as streams take it: a number and one of Y, M, D, h, m and s. */
public final class Interval {
  public static final long MALFORMED = -1;

  private static final long DAY_MS = 86_400_000;
  private static final Pattern FORM = Pattern.compile("[0-9]{1,9}[YMDhms]");

  private Interval() {}

  /** In milliseconds, above zero. */
  public static long parse(@Nullable String text) {
    if (text == null || !FORM.matcher(text).matches()) {
      return MALFORMED;
    }
    long unitMs =
        switch (text.charAt(text.length() - 1)) {
          case 'Y' -> 365 * DAY_MS;
          case 'M' -> 30 * DAY_MS;
          case 'D' -> DAY_MS;
          case 'h' -> 3_600_000;
          case 'm' -> 60_000;
          default -> 1_000;
        };
    long number = Long.parseLong(text.substring(0, text.length() - 1));
    return number == 0 ? MALFORMED : Math.min(number, Long.MAX_VALUE / 2 / unitMs) * unitMs;
  }
}
