package dev.warren.auth.oauth2;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How the console is registered with one provider.
 *
 * @param id the resource server that its tokens are for
 * @param label what the button calls it
 * @param authorizationParameters added to the request that the browser makes
 * @param tokenParameters added to each request for tokens
 */
public record OpenIdOptions(
    String id,
    String label,
    String clientId,
    @Nullable String clientSecret,
    String scopes,
    Map<String, String> authorizationParameters,
    Map<String, String> tokenParameters,
    ProviderOptions provider) {
  /** Leaves out the secret. */
  @Override
  public String toString() {
    return "OpenIdOptions[" + clientId + "]";
  }
}
