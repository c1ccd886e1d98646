package dev.warren.federation.definition;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warren.broker.json.DefinitionException;
import java.net.URLDecoder;

/** Decodes the percent escapes in one part of a URI. */
final class PercentEncoding {
  private PercentEncoding() {}

  /** A plus sign stays as it is. A malformed escape throws {@code error}, and is never quoted. */
  static String decode(String text, String error) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException malformed) {
      throw new DefinitionException(error);
    }
  }
}
