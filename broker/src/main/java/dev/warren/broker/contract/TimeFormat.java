package dev.warren.broker.contract;

import com.networknt.schema.ExecutionContext;
import com.networknt.schema.format.Format;
import java.time.YearMonth;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Checks JSON Schema's {@code time} and {@code date-time} formats by RFC 3339. The library's checks
 * use {@code java.time}, which refuses more than nine fractional digits and offsets beyond 18
 * hours.
 */
record TimeFormat(boolean withDate) implements Format {
  private static final int MINUTES_PER_DAY = 24 * 60;
  private static final Pattern SYNTAX =
      Pattern.compile(
          "(?:(?<year>\\d{4})-(?<month>0[1-9]|1[0-2])-(?<day>\\d\\d)[Tt])?"
              + "(?<time>(?:[01]\\d|2[0-3]):[0-5]\\d):(?<second>[0-5]\\d|60)(?:\\.\\d++)?"
              + "(?:[Zz]|(?<sign>[+-])(?<offset>(?:[01]\\d|2[0-3]):[0-5]\\d))");

  @Override
  public String getName() {
    return withDate ? "date-time" : "time";
  }

  @Override
  public String getMessageKey() {
    return "format." + getName();
  }

  @Override
  public boolean matches(ExecutionContext run, String text) {
    Matcher parts = SYNTAX.matcher(text);
    return parts.matches()
        && withDate == (parts.group("year") != null)
        && (!withDate
            || YearMonth.of(number(parts, "year"), number(parts, "month"))
                .isValidDay(number(parts, "day")))
        && (number(parts, "second") < 60 || isLastMinuteInUtc(parts));
  }

  /** Only that minute can have a leap second. */
  private static boolean isLastMinuteInUtc(Matcher parts) {
    int offset = parts.group("sign") == null ? 0 : minutes(parts.group("offset"));
    int utc = minutes(parts.group("time")) + ("-".equals(parts.group("sign")) ? offset : -offset);
    return Math.floorMod(utc + 1, MINUTES_PER_DAY) == 0;
  }

  private static int minutes(String time) {
    return Integer.parseInt(time, 0, 2, 10) * 60 + Integer.parseInt(time, 3, 5, 10);
  }

  private static int number(Matcher parts, String group) {
    return Integer.parseInt(parts.group(group));
  }
}
