package dev.warren.management.http;

/** A number in a query, a header or a field. */
public final class WholeNumber {
  private WholeNumber() {}

  public static long parse(String name, String text, long least, long most) {
    if (text.matches("[0-9]{1,18}")) {
      long value = Long.parseLong(text);
      if (value >= least && value <= most) {
        return value;
      }
    }
    throw HttpError.badRequest(
        "'%s' must be a whole number from %d to %d".formatted(name, least, most));
  }
}
