package dev.warren.broker.contract;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import com.networknt.schema.SchemaException;
import com.networknt.schema.regex.RegularExpression;
import com.networknt.schema.regex.RegularExpressionFactory;
import dev.warren.broker.access.LinearPattern;
import java.util.HashMap;
import java.util.Map;

/** Compiles one JSON Schema's regular expressions with RE2/J, which never backtracks. */
final class SchemaPatterns implements RegularExpressionFactory {
  /** Refuses deeply nested counted repeats before the compiler unrolls them. */
  private static final double MAX_ESTIMATE = 500_000;

  private static final int MAX_INSTRUCTIONS = 100_000;

  /**
   * Matches patterns such as {@code ^.{1,1000}$}, whose program is long but is only ever at one
   * instruction.
   */
  private static final java.util.regex.Pattern ONE_ANCHORED_RUN =
      java.util.regex.Pattern.compile(
          "\\^(?:\\.|\\\\[dDsSwW]|\\[(?:\\\\.|[^\\]\\\\])++])\\{\\d+(?:,\\d*)?}\\$");

  private static final java.util.regex.Pattern ESCAPE =
      java.util.regex.Pattern.compile("\\\\(?:u(\\p{XDigit}{4})|.)");

  private final Map<String, RegularExpression> compiled = new HashMap<>();
  private int instructions;

  @Override
  public synchronized RegularExpression getRegularExpression(String regex) {
    return compiled.computeIfAbsent(regex, this::compile);
  }

  private RegularExpression compile(String regex) {
    if (LinearPattern.unrolledSize(regex) > MAX_ESTIMATE) {
      throw new SchemaException("pattern '" + regex + "' repeats too much");
    }
    Pattern pattern;
    try {
      pattern = Pattern.compile(withHexEscapes(regex));
    } catch (PatternSyntaxException e) {
      throw new SchemaException(
          "pattern '%s' is not RE2, which has no lookaround or backreferences: %s"
              .formatted(regex, e.getDescription()));
    }
    instructions += pattern.programSize();
    if (instructions > MAX_INSTRUCTIONS) {
      throw new SchemaException("its patterns are too large");
    }
    // At worst, every instruction is tried on every character.
    long breadth = ONE_ANCHORED_RUN.matcher(regex).matches() ? 1 : pattern.programSize();
    return text -> {
      ValidationBudget.chargeMatch(text.length() + 1L, breadth);
      return pattern.matcher(text).find();
    };
  }

  /** Rewrites JavaScript's escapes for character codes, which schemas use, in RE2's syntax. */
  private static String withHexEscapes(String regex) {
    return ESCAPE.matcher(regex).replaceAll(found -> found.group(1) == null ? "$0" : "\\\\x{$1}");
  }
}
