package dev.warren.management.http;

/** Parses a number in a query, a header or a field, and answers 400 if it is out of bounds. */
public final class WholeNumber {
  private WholeNumber() {}

  public static long parse(String name, String text, long min, long max) {
    if (text.matches("[0-9]{1,18}")) {
      long value = Long.parseLong(text);
      if (value >= min && value <= max) {
        return value;
      }
    }
    throw HttpError.badRequest(
        "'%s' must be a whole number from %d to %d".formatted(name, min, max));
  }
}
