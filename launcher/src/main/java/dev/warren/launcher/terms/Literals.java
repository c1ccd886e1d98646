package dev.warren.launcher.terms;

import java.math.BigInteger;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses Erlang's numbers, strings and quoted atoms. */
final class Literals {
  private static final int MAX_NUMBER_LENGTH = 100;
  private static final Pattern NUMBER =
      Pattern.compile(
          """
          ([+-]?) ([0-9][0-9_]*+)
          (?: \\#([0-9a-zA-Z_]++) | (\\.[0-9][0-9_]*+ (?:[eE][+-]?[0-9]++)?) )?
          """,
          Pattern.COMMENTS);
  private static final Pattern OCTAL = Pattern.compile("[0-7]{1,3}");
  private static final Pattern HEX =
      Pattern.compile("x(?:(\\p{XDigit}{2})|\\{(\\p{XDigit}{1,6})})");
  private static final Pattern CONTROL = Pattern.compile("\\^([@-_a-z])");
  private static final String ESCAPES = "bdefnrstv";
  private static final String ESCAPED = "\b\177\033\f\n\r \t\013";

  private Literals() {}

  /** Returns null if no number is next. */
  static @Nullable Term number(TermScanner in) {
    Position at = in.position();
    if (in.sees("$")) {
      in.next();
      return new Term.Whole(at, BigInteger.valueOf(character(in, at, "a character")));
    }
    MatchResult number = in.take(NUMBER);
    if (number == null) {
      return null;
    } else if (number.group().length() > MAX_NUMBER_LENGTH) {
      throw at.error("a number may have at most " + MAX_NUMBER_LENGTH + " characters");
    }
    String plain = number.group().replace("_", "");
    if (number.group(4) != null) {
      double value = Double.parseDouble(plain);
      if (Double.isInfinite(value)) {
        throw at.error("this number is too large");
      }
      return new Term.Real(at, value);
    } else if (number.group(3) == null) {
      return new Term.Whole(at, new BigInteger(plain));
    }
    try {
      String digits = number.group(1) + number.group(3).replace("_", "");
      return new Term.Whole(at, new BigInteger(digits, Integer.parseInt(number.group(2))));
    } catch (NumberFormatException e) {
      throw at.error("expected a base from 2 to 36, #, and digits of that base");
    }
  }

  /** Returns the text between the quote that is next and its partner. */
  static String quoted(TermScanner in, String what) {
    Position at = in.position();
    if (in.sees("\"\"\"")) {
      throw at.error("strings in triple quotes are not supported");
    }
    String quote = Character.toString(in.next());
    StringBuilder text = new StringBuilder();
    while (!in.sees(quote)) {
      text.appendCodePoint(character(in, at, what));
    }
    in.next();
    return text.toString();
  }

  private static int character(TermScanner in, Position start, String what) {
    boolean escaped = in.sees("\\");
    Position at = in.position();
    if (escaped) {
      in.next();
    }
    if (in.atEnd()) {
      throw start.error(what + " begins here and never ends");
    }
    return escaped ? escape(in, at) : in.next();
  }

  private static int escape(TermScanner in, Position at) {
    MatchResult octal = in.take(OCTAL);
    if (octal != null) {
      return Integer.parseInt(octal.group(), 8);
    } else if (in.sees("x")) {
      MatchResult hex = in.take(HEX);
      int code = hex == null ? -1 : Integer.parseInt(hex.group(hex.group(1) != null ? 1 : 2), 16);
      if (!Character.isValidCodePoint(code) || Character.getType(code) == Character.SURROGATE) {
        throw at.error("expected \\xHH or \\x{H...}, with the code of a character");
      }
      return code;
    }
    MatchResult control = in.take(CONTROL);
    if (control != null) {
      return control.group(1).charAt(0) & 31;
    }
    int character = in.next();
    int known = ESCAPES.indexOf(character);
    return known < 0 ? character : ESCAPED.charAt(known);
  }
}
