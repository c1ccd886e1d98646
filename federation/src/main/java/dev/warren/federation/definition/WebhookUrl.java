package dev.warren.federation.definition;

import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Fields;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where a webhook posts, or asks for a token. Only its origin is ever shown, since a path can be a
 * secret too.
 *
 * @param host with brackets around an IPv6 address
 * @param target the path and query, as they are sent
 * @param login {@code user:password}, decoded, if the URL has either
 */
public record WebhookUrl(
    boolean tls, String host, int port, String target, @Nullable String login) {
  private static final int MAX_LENGTH = 2048;

  /** {@link java.net.URI} has no host for a name with an underscore, as containers often have. */
  private static final Pattern FORM =
      Pattern.compile(
          "(?i)http(?<tls>s?)://(?:(?<login>[^/?#]*)@)?(?<host>\\[[^\\]]*]|[^:/?#@\\[]+)"
              + "(?::(?<port>\\d{1,5}))?(?<target>[/?][^#]*)?");

  /** An error never quotes the text. */
  public static WebhookUrl parse(String text) {
    return parse("url", text);
  }

  static WebhookUrl parse(String key, String text) {
    Matcher url = FORM.matcher(text.strip());
    if (text.length() > MAX_LENGTH || !text.strip().matches("[!-~]+") || !url.matches()) {
      throw Fields.mustBe(
          key,
          "like https://host:port/path, in at most %d ASCII characters without spaces or #"
              .formatted(MAX_LENGTH));
    }
    String refusal = WebhookAddresses.hostRefusalReason(url.group("host"));
    if (refusal != null) {
      throw new DefinitionException("the host of '" + key + "' is " + refusal);
    }
    boolean tls = !url.group("tls").isEmpty();
    int port = url.group("port") == null ? usualPort(tls) : Integer.parseInt(url.group("port"));
    if (port < 1 || port > 65_535) {
      throw new DefinitionException("the port of '" + key + "' must be from 1 to 65535");
    }
    String target = url.group("target") == null ? "" : url.group("target");
    String login = url.group("login");
    return new WebhookUrl(
        tls,
        url.group("host"),
        port,
        target.startsWith("/") ? target : "/" + target,
        login == null ? null : decoded(login.contains(":") ? login : login + ":"));
  }

  private static int usualPort(boolean tls) {
    return tls ? 443 : 80;
  }

  private static String decoded(String login) {
    return PercentEncoding.decode(
        login, "a % in the user or password of 'url' must be written %25");
  }

  /** What the {@code Host} header says. */
  public String authority() {
    return port == usualPort(tls) ? host : host + ":" + port;
  }

  public String origin() {
    return (tls ? "https://" : "http://") + authority();
  }

  @Override
  public String toString() {
    return origin();
  }
}
