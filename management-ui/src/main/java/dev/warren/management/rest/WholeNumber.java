package dev.warren.management.rest;

import dev.warren.management.http.HttpError;

/** A number in a query or a header. */
final class WholeNumber {
  private WholeNumber() {}

  static long parse(String name, String text, long least, long most) {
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
