package dev.warren.auth.oauth2;

import dev.warren.server.tls.DiallingTls;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The settings for one issuer of tokens.
 *
 * @param name as in {@code oauth_providers}, or empty
 * @param otherIssuers further values of {@code iss} that count as this provider's
 * @param discovery where its OpenID configuration is
 * @param endpoints those that the settings give, by their names in that configuration
 * @param defaultKey the key for a token that names none
 * @param algorithms those that are allowed; none allows all that fit the key
 */
public record ProviderOptions(
    String name,
    @Nullable String issuer,
    Set<String> otherIssuers,
    @Nullable URI discovery,
    Map<String, URI> endpoints,
    Map<String, SigningKey> signingKeys,
    @Nullable String defaultKey,
    Set<String> algorithms,
    DiallingTls tls) {
  public static final String JWKS_URI = "jwks_uri";

  /** Whether keys or secrets may go to and from this address: by HTTPS, or within this machine. */
  public static boolean isSafe(String address) {
    try {
      URI uri = new URI(address);
      return uri.getHost() != null
          && uri.getUserInfo() == null
          && uri.getPort() <= 65_535
          && ("https".equalsIgnoreCase(uri.getScheme())
              || ("http".equalsIgnoreCase(uri.getScheme())
                  && uri.getHost().matches("(?i)localhost|127(\\.\\d{1,3}){3}|\\[::1]")));
    } catch (URISyntaxException e) {
      return false;
    }
  }

  /** Adds parameters to the query of an address. */
  public static URI withQuery(URI address, Map<String, String> parameters) {
    return parameters.isEmpty()
        ? address
        : URI.create(
            address + (address.getRawQuery() == null ? "?" : "&") + ProviderCalls.form(parameters));
  }
}
