package dev.warren.launcher.settings;

import static dev.warren.launcher.settings.ValueType.BOOLEAN;
import static dev.warren.launcher.settings.ValueType.NAME;
import static dev.warren.launcher.settings.ValueType.TEXT;

import dev.warren.auth.oauth2.OpenIdOptions;
import dev.warren.auth.oauth2.ProviderOptions;
import dev.warren.auth.oauth2.ResourceServer;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The settings for logging in over HTTP: {@code management.oauth_*} and {@code disable_basic_auth}.
 *
 * @param providers those that the console offers
 * @param offersPassword whether the console shows its form for a name and password
 * @param takesPasswords whether HTTP takes them at all
 */
public record SignInKeys(
    List<OpenIdOptions> providers, boolean offersPassword, boolean takesPasswords) {
  private static final String SERVERS = "management.oauth_resource_servers";

  /** The keys that all resource servers share, or those of one. */
  private record Client(
      Optional<String> id,
      Optional<Secret> secret,
      Optional<String> scopes,
      Optional<URI> discovery,
      Map<String, String> authorizationParameters,
      Map<String, String> tokenParameters) {
    static Client from(Conf conf, String keys) {
      conf.get(keys + ".oauth_response_type", ValueType.oneOf("code"));
      conf.get(keys + ".oauth_initiated_logon_type", ValueType.oneOf("sp_initiated"));
      Optional<URI> issuer = conf.get(keys + ".oauth_provider_url", OAuthKeys.ADDRESS);
      return new Client(
          conf.get(keys + ".oauth_client_id", NAME),
          conf.get(keys + ".oauth_client_secret", ValueType.PASSWORD).map(Secret::new),
          conf.get(keys + ".oauth_scopes", TEXT),
          conf.get(keys + ".oauth_metadata_url", OAuthKeys.ADDRESS)
              .or(
                  () ->
                      issuer.map(
                          address ->
                              OAuthKeys.discovery(address, ".well-known/openid-configuration"))),
          conf.each(keys + ".oauth_authorization_endpoint_params", TEXT),
          conf.each(keys + ".oauth_token_endpoint_params", TEXT));
    }

    /** The shared secret goes with the shared client alone. */
    Optional<OpenIdOptions> options(Client shared, ResourceServer server, String label) {
      ProviderOptions provider = server.provider();
      URI configuration = discovery.or(shared::discovery).orElse(provider.discovery());
      if (configuration == null
          && !provider
              .endpoints()
              .keySet()
              .containsAll(List.of("authorization_endpoint", "token_endpoint"))) {
        return Optional.empty();
      }
      return id.or(shared::id)
          .map(
              client ->
                  new OpenIdOptions(
                      server.id(),
                      label,
                      client,
                      secret
                          .or(
                              () ->
                                  shared.secret.filter(
                                      given -> id.isEmpty() || id.equals(shared.id)))
                          .map(Secret::reveal)
                          .orElse(null),
                      scopes.or(shared::scopes).orElse("openid profile"),
                      authorizationParameters.isEmpty()
                          ? shared.authorizationParameters
                          : authorizationParameters,
                      tokenParameters.isEmpty() ? shared.tokenParameters : tokenParameters,
                      new ProviderOptions(
                          provider.name(),
                          provider.issuer(),
                          Set.of(),
                          configuration,
                          provider.endpoints(),
                          Map.of(),
                          null,
                          Set.of(),
                          provider.tls())));
    }
  }

  /** While the sign-in is off, its other keys count as ignored. */
  static SignInKeys from(Conf conf, List<ResourceServer> servers) {
    boolean takesPasswords = !conf.get("management.disable_basic_auth", BOOLEAN).orElse(false);
    if (!conf.get("management.oauth_enabled", BOOLEAN).orElse(false)) {
      return new SignInKeys(List.of(), takesPasswords, takesPasswords);
    }
    Client shared = Client.from(conf, "management");
    Map<String, String> names = new HashMap<>();
    conf.eachMatching(SERVERS + ".*.id", NAME).forEach((name, id) -> names.put(id, name));
    List<OpenIdOptions> providers = new ArrayList<>();
    for (ResourceServer server : servers) {
      String keys = OAuthKeys.below(SERVERS, names.getOrDefault(server.id(), server.id()));
      if (!conf.get(keys + ".disabled", BOOLEAN).orElse(false)) {
        Client.from(conf, keys)
            .options(shared, server, conf.get(keys + ".label", NAME).orElse(server.id()))
            .ifPresent(providers::add);
      }
    }
    if (providers.isEmpty()) {
      throw new SettingsException(
          "management.oauth_enabled = true needs oauth2 among the auth_backends, management.oauth_client_id, and auth_oauth2.issuer or management.oauth_provider_url");
    }
    boolean hidesForm = conf.get("management.oauth_disable_basic_auth", BOOLEAN).orElse(true);
    return new SignInKeys(List.copyOf(providers), takesPasswords && !hidesForm, takesPasswords);
  }
}
