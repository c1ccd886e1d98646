package dev.warren.queues.definition;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Parses and formats durations such as a stream's {@code max-age}: a number and one of Y, M, D, h,
 * m and s.
 */
public final class Interval {
  public static final long MALFORMED = -1;

  private static final long DAY_MS = 86_400_000;
  private static final String UNITS = "YMDhms";
  private static final long[] UNIT_MS = {
    365 * DAY_MS, 30 * DAY_MS, DAY_MS, 3_600_000, 60_000, 1_000
  };
  private static final Pattern FORM = Pattern.compile("[0-9]{1,9}[" + UNITS + "]");

  private Interval() {}

  /** Returns a positive number of milliseconds, or {@link #MALFORMED}. */
  public static long parse(@Nullable String text) {
    if (text == null || !FORM.matcher(text).matches()) {
      return MALFORMED;
    }
    long unitMs = UNIT_MS[UNITS.indexOf(text.charAt(text.length() - 1))];
    long number = Long.parseLong(text.substring(0, text.length() - 1));
    return number == 0 ? MALFORMED : Math.min(number, Long.MAX_VALUE / 2 / unitMs) * unitMs;
  }

  /** Formats a duration in the largest unit that divides it. */
  static String format(long ms) {
    int unit = 0;
    while (unit < UNIT_MS.length - 1 && ms % UNIT_MS[unit] != 0) {
      unit++;
    }
    return Long.toString(ms / UNIT_MS[unit]) + UNITS.charAt(unit);
  }
}
