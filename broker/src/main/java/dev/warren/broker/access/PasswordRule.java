package dev.warren.broker.access;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a new password must be like.
 *
 * @param minLength in characters
 * @param regex must match somewhere in it; an empty one always does
 */
public record PasswordRule(int minLength, String regex) {
  public static final PasswordRule ANY = new PasswordRule(0, "");

  /** Keeps a pattern that backtracks within its stack. */
  private static final int MAX_MATCHED_LENGTH = 1024;

  /** Returns why a password is refused, in RabbitMQ's words and without quoting it, or null. */
  public @Nullable String objectionTo(String password) {
    if (password.codePointCount(0, password.length()) < minLength) {
      return "minimum required password length is " + minLength;
    } else if (regex.isEmpty()) {
      return null;
    } else if (password.length() > MAX_MATCHED_LENGTH) {
      return "maximum password length is " + MAX_MATCHED_LENGTH;
    }
    // NamePattern would log a text that takes too long.
    return Pattern.compile(PatternTranslation.of(regex, ""), Pattern.UNIX_LINES)
            .matcher(password)
            .find()
        ? null
        : "provided password does not match the validator regular expression";
  }
}
