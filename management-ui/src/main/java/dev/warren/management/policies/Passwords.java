package dev.warren.management.policies;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.google.re2j.Pattern;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** Hides the passwords of the URIs in a JSON value. */
final class Passwords {
  static final String MASK = "****";

  /** Matches to the last {@code @}, since passwords are often pasted in without escapes. */
  private static final Pattern IN_AUTHORITY = Pattern.compile("(?s)(://[^:/]*:).*@");

  private static final Pattern IN_QUERY =
      Pattern.compile("(?i)([?&][\\w.-]*(?:password|secret|token)=)[^&]*");

  private Passwords() {}

  static String masked(String text) {
    String result = IN_QUERY.matcher(text).replaceAll("$1" + MASK);
    return IN_AUTHORITY.matcher(result).replaceAll("$1" + MASK + "@");
  }

  static JsonNode masked(JsonNode value) {
    return rewritten(value, value, (text, same) -> masked(text));
  }

  /**
   * Puts the passwords back into a value that was read, edited and sent again. A URI that has been
   * changed does not get its password, or an edit could send that to any host.
   */
  static JsonNode restored(JsonNode given, JsonNode stored) {
    return rewritten(
        given,
        stored,
        (text, before) -> {
          if (text.equals(masked(before))) {
            return before;
          } else if (text.contains(MASK) && text.contains("://") && text.equals(masked(text))) {
            throw HttpError.badRequest(
                "a new or changed URI needs its password in place of " + MASK);
          }
          return text;
        });
  }

  /** Replaces each text, given the text in the same place of another value. */
  private static JsonNode rewritten(
      JsonNode value, JsonNode other, BiFunction<String, String, String> rewrite) {
    if (value.isTextual()) {
      return TextNode.valueOf(
          rewrite.apply(value.textValue(), other.isTextual() ? other.textValue() : ""));
    } else if (value.isArray()) {
      return Json.array(
          IntStream.range(0, value.size())
              .mapToObj(i -> rewritten(value.get(i), other.path(i), rewrite))
              .toList());
    } else if (value.isObject()) {
      ObjectNode copy = Json.object();
      value.forEachEntry((key, field) -> copy.set(key, rewritten(field, other.path(key), rewrite)));
      return copy;
    }
    return value;
  }
}
