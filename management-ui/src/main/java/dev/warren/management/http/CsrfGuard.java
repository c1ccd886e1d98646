package dev.warren.management.http;

import io.netty.util.NetUtil;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.net.InetAddress;
import java.util.Map;
import java.util.regex.Pattern;

/** Keeps other sites from using an operator's browser against the broker. */
final class CsrfGuard {
  private static final Map<String, String> HEADERS =
      Map.of(
          "content-security-policy",
          "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:;"
              + " font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none';"
              + " frame-ancestors 'none'",
          "x-content-type-options",
          "nosniff",
          "x-frame-options",
          "DENY",
          "referrer-policy",
          "same-origin",
          "cross-origin-opener-policy",
          "same-origin",
          "cross-origin-resource-policy",
          "same-origin",
          "cache-control",
          "no-store");

  /** What proxies add. Their values are the client's to forge, so only their presence counts. */
  private static final Pattern PROXY_HEADER =
      Pattern.compile(
          "(?i)(x-)?forwarded(-.+)?|via|x-real-ip|(x|true)-client-ip|cf-connecting-ip|x-envoy-.+");

  private CsrfGuard() {}

  static void protect(HttpServerResponse response) {
    response.headers().setAll(HEADERS);
  }

  /**
   * Whether the console sent this. No other site can add the header, since no preflight is ever
   * granted.
   */
  static boolean isConsole(HttpServerRequest http) {
    return "warren".equals(http.getHeader("x-requested-with"));
  }

  /**
   * Refuses another site's request. A browser adds cached credentials to it, but also names its
   * origin.
   */
  static void refuseCrossSite(HttpServerRequest http) {
    String site = http.getHeader("sec-fetch-site");
    String origin = http.getHeader("origin");
    boolean own =
        site != null
            ? site.equals("same-origin") || site.equals("none")
            : origin == null
                || origin.replaceFirst("^https?://", "").equalsIgnoreCase(http.getHeader("host"));
    if (!own) {
      throw HttpError.forbidden("a page of another site may not use this API");
    }
  }

  /**
   * Whether a request comes from this machine, neither through a proxy nor by a public name. Any
   * site can point its own name at 127.0.0.1, and then its pages would count as local.
   */
  static boolean isLocal(HttpServerRequest http) {
    InetAddress peer =
        NetUtil.createInetAddressFromIpAddressString(http.remoteAddress().hostAddress());
    String host = http.authority() == null ? "" : http.authority().host();
    return peer != null
        && peer.isLoopbackAddress()
        && http.headers().names().stream().noneMatch(PROXY_HEADER.asMatchPredicate())
        && (!host.contains(".") || host.endsWith(".localhost") || NetUtil.isValidIpV4Address(host));
  }
}
