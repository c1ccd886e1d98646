package dev.warren.amqp10.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads the names in addresses, as RFC 3986 encodes them. A plus sign is no space here.
 */
public final class PercentEncoding {
  private PercentEncoding() {}

  public static String encode(String name) {
    return URLEncoder.encode(name, UTF_8)
        .replace("+", "%20")
        .replace("*", "%2A")
        .replace("%7E", "~");
  }

  /** Returns null if an escape is malformed. */
  public static @Nullable String decode(String encoded) {
    try {
      return URLDecoder.decode(encoded.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException malformed) {
      return null;
    }
  }
}
