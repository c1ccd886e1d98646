package dev.warren.launcher.terms;

import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Scans the text of an Erlang-term file, and tracks the line and column. */
final class TermScanner {
  private static final Pattern BLANK = Pattern.compile("[\\h\\v\uFEFF]++|%[^\\r\\n]*+");

  private final String text;
  private final Matcher matcher;
  private int index;
  private int line = 1;
  private int column = 1;

  TermScanner(String text) {
    this.text = text;
    this.matcher = BLANK.matcher(text);
    this.index = text.startsWith("\uFEFF") ? 1 : 0;
  }

  Position position() {
    return new Position(line, column);
  }

  boolean atEnd() {
    return index == text.length();
  }

  boolean sees(String token) {
    return text.startsWith(token, index);
  }

  /** Returns the next character, with any end of a line as LF. */
  int next() {
    int character = text.codePointAt(index);
    index += sees("\r\n") ? 2 : Character.charCount(character);
    if (character == '\r' || character == '\n') {
      line++;
      column = 1;
      return '\n';
    }
    column++;
    return character;
  }

  /** Skips white space and comments. */
  void skipBlanks() {
    boolean more = true;
    while (more) {
      more = take(BLANK) != null;
    }
  }

  /** Skips blanks, and then consumes the token if it is next. */
  boolean take(String token) {
    skipBlanks();
    boolean found = sees(token);
    if (found) {
      moveTo(index + token.length());
    }
    return found;
  }

  @Nullable MatchResult take(Pattern pattern) {
    if (!matcher.usePattern(pattern).region(index, text.length()).lookingAt()) {
      return null;
    }
    MatchResult result = matcher.toMatchResult();
    moveTo(result.end());
    return result;
  }

  private void moveTo(int end) {
    while (index < end) {
      next();
    }
  }
}
