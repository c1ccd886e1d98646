package dev.warren.management.http;

import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.HashMap;
import java.util.Map;

/** Adds the headers that tell a browser what it may do with an answer, those of CORS included. */
final class ResponseHeaders {
  private static final String POLICY = "content-security-policy";
  private static final String FRAMING = "x-frame-options";
  private static final String OWN_FILES_ONLY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:;"
          + " font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'";

  private final HeaderOptions options;
  private final Map<String, String> always =
      new HashMap<>(
          Map.of(
              FRAMING,
              "DENY",
              "x-content-type-options",
              "nosniff",
              "referrer-policy",
              "same-origin",
              "cross-origin-opener-policy",
              "same-origin",
              "cross-origin-resource-policy",
              "same-origin",
              "cache-control",
              "no-store"));

  ResponseHeaders(HeaderOptions options) {
    this.options = options;
    // A browser that is given frame-ancestors ignores the header that the operator has chosen.
    always.put(
        POLICY,
        options.headers().containsKey(FRAMING)
            ? OWN_FILES_ONLY
            : OWN_FILES_ONLY + "; frame-ancestors 'none'");
    if (!options.allowedOrigins().isEmpty()) {
      always.put("vary", "origin");
    }
    always.putAll(options.headers());
  }

  /** Whether the request comes from a page of a site that the settings allow. */
  boolean allowsOriginOf(HttpServerRequest http) {
    String origin = http.getHeader("origin");
    // Any page can give itself the origin "null".
    return origin != null
        && !origin.equals("null")
        && (options.allowedOrigins().contains(origin) || options.allowedOrigins().contains("*"));
  }

  /** Comes first, so that a handler's own headers replace these. */
  void addDefaults(HttpServerRequest http) {
    http.response().headers().setAll(always);
  }

  /** Comes last, since a page sees only those headers that are named here. */
  void addCors(HttpServerRequest http) {
    if (allowsOriginOf(http)) {
      HttpServerResponse response = http.response();
      response
          .putHeader("access-control-expose-headers", String.join(", ", response.headers().names()))
          .putHeader("access-control-allow-origin", http.getHeader("origin"))
          .putHeader("access-control-allow-credentials", "true");
    }
  }

  /** Answers {@code OPTIONS} for a path that has these methods. */
  Response describe(HttpServerRequest http, String methods) {
    Response answer = Response.empty(200);
    if (allowsOriginOf(http)) {
      String asked = http.getHeader("access-control-request-headers");
      answer =
          (asked == null ? answer : answer.with("access-control-allow-headers", asked))
              .with("access-control-allow-methods", methods)
              .with(
                  "access-control-max-age", Long.toString(options.preflightLifetime().toSeconds()));
    }
    return options.hideAllow() ? answer : answer.with("allow", methods);
  }
}
