package dev.warren.broker.contract;

import java.util.regex.Pattern;

/**
 * Why a message body fails its contract. Both texts are short and on one line, and quote none of
 * its values.
 *
 * @param path of the bad field, such as {@code $.address.zip}
 */
public record BodyError(String path, String reason) {
  private static final int MAX_LENGTH = 400;
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cs}]");

  public BodyError {
    path = sanitize(path);
    reason = sanitize(reason);
  }

  static BodyError ofWholeBody(String reason) {
    return new BodyError("$", reason);
  }

  private static String sanitize(String text) {
    String cut = text.length() > MAX_LENGTH ? text.substring(0, MAX_LENGTH - 3) + "..." : text;
    return UNPRINTABLE.matcher(cut).replaceAll("?");
  }

  String describe() {
    return path + ": " + reason;
  }
}
