package dev.warren.launcher.settings;

import dev.warren.management.http.HeaderOptions;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Reads the keys that set the headers of HTTP answers: CORS, CSP, HSTS and the like. */
final class HeaderKeys {
  private static final Map<String, String> HEADERS =
      Map.of(
          "management.csp.policy", "content-security-policy",
          "management.hsts.policy", "strict-transport-security",
          "management.headers.content_type_options", "x-content-type-options",
          "management.headers.frame_options", "x-frame-options",
          "management.headers.referrer_policy", "referrer-policy",
          "management.headers.xss_protection", "x-xss-protection");

  /** A file of Erlang terms may spread a policy over several lines. */
  private static final ValueType<String> VALUE =
      ValueType.TEXT
          .map(text -> text.replaceAll("\\s+", " ").strip())
          .where("ASCII text, as a header holds it", text -> text.matches("[ -~]*"));

  /** A browser sends an origin in lower case, and with no slash at its end. */
  private static final ValueType<String> ORIGIN =
      VALUE.map(text -> text.toLowerCase(Locale.ROOT).replaceFirst("/$", ""));

  private HeaderKeys() {}

  static HeaderOptions options(Conf conf) {
    Map<String, String> headers = new HashMap<>();
    HEADERS.forEach(
        (key, header) -> conf.get(key, VALUE).ifPresent(value -> headers.put(header, value)));
    Set<String> origins = Set.copyOf(conf.each("management.cors.allow_origins", ORIGIN).values());
    return new HeaderOptions(
        conf.get("management.cors.allow_origins", ValueType.NONE).isPresent() ? Set.of() : origins,
        Duration.ofSeconds(
            conf.get("management.cors.max_age", ValueType.integer(0, Integer.MAX_VALUE))
                .orElse(1800)),
        Map.copyOf(headers),
        conf.get("management.http.hide_allow_header", ValueType.BOOLEAN).orElse(false));
  }
}
