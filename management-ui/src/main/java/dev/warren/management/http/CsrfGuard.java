package dev.warren.management.http;

import dev.warren.server.ProxyHeader;
import io.netty.util.NetUtil;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.impl.ConnectionBase;
import java.util.regex.Pattern;

/** Keeps other sites from using an operator's browser against the broker. */
final class CsrfGuard {

  /** What proxies add. Their values are the client's to forge, so only their presence counts. */
  private static final Pattern PROXY_HEADER =
      Pattern.compile(
          "(?i)(x-)?forwarded(-.+)?|via|x-real-ip|(x|true)-client-ip|cf-connecting-ip|x-envoy-.+");

  private CsrfGuard() {}

  /**
   * Whether the console sent this. A site that CORS allows can add the header too, but must not get
   * the use of an operator's login.
   */
  static boolean isConsole(HttpServerRequest http) {
    return "warren".equals(http.getHeader("x-requested-with")) && isOwnSite(http);
  }

  /**
   * Refuses another site's request. A browser adds cached credentials to it, but also names its
   * origin.
   */
  static void refuseCrossSite(HttpServerRequest http) {
    if (!isOwnSite(http)) {
      throw HttpError.forbidden("a page of another site may not use this API");
    }
  }

  private static boolean isOwnSite(HttpServerRequest http) {
    String site = http.getHeader("sec-fetch-site");
    String origin = http.getHeader("origin");
    return site != null
        ? site.equals("same-origin") || site.equals("none")
        : origin == null
            || origin.replaceFirst("^https?://", "").equalsIgnoreCase(http.getHeader("host"));
  }

  /**
   * Whether a request comes from this machine, neither through a proxy nor by a public name. Any
   * site can point its own name at 127.0.0.1, and then its pages would count as local.
   */
  static boolean isLocal(HttpServerRequest http) {

    String host = http.authority() == null ? "" : http.authority().host();
    return ProxyHeader.isLocal(((ConnectionBase) http.connection()).channel())
        && http.headers().names().stream().noneMatch(PROXY_HEADER.asMatchPredicate())
        && (!host.contains(".") || host.endsWith(".localhost") || NetUtil.isValidIpV4Address(host));
  }
}
