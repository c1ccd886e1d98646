package dev.warren.broker.access;

import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;

/**
 * Rewrites a regular expression from RabbitMQ's dialect (PCRE) into the JDK's. It inserts a probe
 * on every path that could branch or repeat without reading a character, so that {@link
 * NamePattern} can count those steps too.
 */
final class PatternTranslation {
  private static final Pattern QUOTE_OR_ESCAPE =
      Pattern.compile("\\\\Q(.*?)(?:\\\\E|\\z)|\\\\.", Pattern.DOTALL);

  private static final String ESCAPE = "\\\\(?:[pPxN]\\{[^}]*+}|c.|.)";
  private static final String POSIX_CLASS = "\\[:\\^?[a-z]++:]";

  private static final Pattern TOKEN =
      Pattern.compile(
          String.join(
              "|",
              "(?<empty>[$^]|\\\\b\\{g}|\\\\[AbBGzZ]|\\\\[1-9][0-9]*+|\\\\k<\\w++>)",
              ESCAPE,
              "(?<open>\\[\\^?+)(?<members>]?+(?:" + POSIX_CLASS + "|" + ESCAPE + "|[^]])*+)]",
              "(?<flags>\\(\\?[a-zA-Z-]*+[:)])",
              "(?<fork>\\(\\?(?:<?[=!]|>|P?<\\w++>)|[(|]|(?:[?*+]|\\{[0-9]++(?:,[0-9]*+)?})[?+]?)",
              "\\{"),
          Pattern.DOTALL);

  /** Inside brackets the JDK gives {@code [} and {@code &&} meanings that PCRE does not. */
  private static final Pattern MEMBER =
      Pattern.compile(POSIX_CLASS + "|" + ESCAPE + "|[\\[\\]&]", Pattern.DOTALL);

  private PatternTranslation() {}

  static String of(String regex, String probe) {
    String unquoted = QUOTE_OR_ESCAPE.matcher(regex).replaceAll(PatternTranslation::unquote);
    Matcher token = TOKEN.matcher(unquoted);
    return token.replaceAll(found -> Matcher.quoteReplacement(translate(token, probe)));
  }

  private static String unquote(MatchResult found) {
    String quoted = found.group(1);
    return Matcher.quoteReplacement(
        quoted == null
            ? found.group()
            : quoted
                .codePoints()
                .mapToObj(c -> "\\x{" + Integer.toHexString(c) + "}")
                .collect(Collectors.joining()));
  }

  private static String translate(Matcher token, String probe) {
    String text = token.group();
    if (token.group("empty") != null) {
      return "(?:" + probe + text + ")";
    } else if (token.group("members") != null) {
      Matcher member = MEMBER.matcher(token.group("members"));
      return token.group("open")
          + member.replaceAll(found -> Matcher.quoteReplacement(member(found.group())))
          + "]";
    } else if (token.group("flags") != null && text.contains("x")) {
      throw new PatternSyntaxException("The x flag is not supported", text, -1);
    } else if (token.group("flags") != null || token.group("fork") != null) {
      return text.replace("(?P<", "(?<") + probe;
    }
    return text.equals("{") ? "\\{" : text;
  }

  private static String member(String text) {
    if (!text.startsWith("[:")) {
      return text.length() == 1 ? "\\" + text : text;
    }
    String name = text.replaceAll("[^a-z]", "");
    boolean negated = text.contains("^");
    String jdkName =
        switch (name) {
          case "ascii" -> "ASCII";
          case "xdigit" -> "XDigit";
          default -> name.substring(0, 1).toUpperCase(Locale.ROOT) + name.substring(1);
        };
    if (name.equals("word")) {
      return negated ? "\\W" : "\\w";
    }
    return (negated ? "\\P{" : "\\p{") + jdkName + "}";
  }
}
