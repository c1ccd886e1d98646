package dev.warren.auth.oauth2;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A pattern of a scope. A star stands for any text, {@code {vhost}} for the virtual host and {@code
 * {claim}} for a claim's value. The rest is percent-encoded. A value is never read as a pattern.
 *
 * @param pieces what lies between the stars, each split where the virtual host goes
 */
record Wildcard(List<List<String>> pieces) {
  private static final Pattern PART = Pattern.compile("\\{([^{}]*)}|[^{]+|\\{");

  /** Returns nothing for a malformed pattern, or one that names a claim which the token lacks. */
  static Optional<Wildcard> parse(String text, Map<String, Object> claims) {
    try {
      return Optional.of(
          new Wildcard(
              Stream.of(text.split("\\*", -1))
                  .map(
                      piece ->
                          Stream.of(piece.split("\\{vhost}", -1))
                              .map(part -> literal(part, claims))
                              .toList())
                  .toList()));
    } catch (IllegalArgumentException malformed) {
      return Optional.empty();
    }
  }

  private static String literal(String text, Map<String, Object> claims) {
    StringBuilder literal = new StringBuilder();
    for (Matcher part = PART.matcher(text); part.find(); ) {
      if (part.group(1) == null) {
        literal.append(URLDecoder.decode(part.group(), UTF_8));
      } else if (claims.get(part.group(1)) instanceof String value) {
        literal.append(value);
      } else {
        throw new IllegalArgumentException("no such claim");
      }
    }
    return literal.toString();
  }

  boolean matches(String name, String vhost) {
    String first = piece(0, vhost);
    if (pieces.size() == 1 || !name.startsWith(first)) {
      return name.equals(first);
    }
    int position = first.length();
    for (int i = 1; i < pieces.size() - 1; i++) {
      String piece = piece(i, vhost);
      int found = name.indexOf(piece, position);
      if (found < 0) {
        return false;
      }
      position = found + piece.length();
    }
    String last = piece(pieces.size() - 1, vhost);
    return name.length() - last.length() >= position && name.endsWith(last);
  }

  /** Whether it is made of stars alone. */
  boolean matchesAll() {
    return pieces.size() > 1 && pieces.stream().allMatch(List.of("")::equals);
  }

  private String piece(int index, String vhost) {
    List<String> parts = pieces.get(index);
    return parts.size() == 1 ? parts.get(0) : String.join(vhost, parts);
  }
}
