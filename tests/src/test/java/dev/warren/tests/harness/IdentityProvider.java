package dev.warren.tests.harness;

import java.net.InetAddress;
import java.net.URI;
import no.nav.security.mock.oauth2.MockOAuth2Server;
import no.nav.security.mock.oauth2.OAuth2Config;

/**
 * An OpenID Connect server on loopback. A client gets the scopes that it asks for, and whoever
 * signs in is the administrator {@code ann}. The issuer {@code brief} gives tokens for three
 * seconds, which a stalled machine may miss, and renews them for good.
 */
public final class IdentityProvider implements AutoCloseable {
  private static final String ISSUER =
      """
      {"issuerId": "%1$s", "tokenExpiry": %2$d, "requestMappings": [
        {"requestParam": "grant_type", "match": "client_credentials",
         "claims": {"sub": "${clientId}", "aud": ["%1$s"], "scope": "${scope}"}},
        {"requestParam": "grant_type", "match": "refresh_token",
         "claims": {"sub": "ann", "aud": ["%1$s"], "scope": "rabbitmq.tag:administrator", "exp": 2147483647}},
        {"requestParam": "grant_type", "match": "*",
         "claims": {"sub": "ann", "aud": ["%1$s"], "scope": "rabbitmq.tag:administrator"}}]}
      """;

  private final MockOAuth2Server server =
      new MockOAuth2Server(
          OAuth2Config.Companion.fromJson(
              "{\"httpServer\": \"NettyWrapper\", \"tokenCallbacks\": [%s, %s]}"
                  .formatted(ISSUER.formatted("usual", 3600), ISSUER.formatted("brief", 3))));

  public IdentityProvider() {
    server.start(InetAddress.getLoopbackAddress(), Ports.next());
  }

  public String url(String issuer) {
    return "http://127.0.0.1:" + server.baseUrl().port() + "/" + issuer;
  }

  /** Makes a node take the tokens of both issuers, and then its own users. */
  public String[] settings() {
    return new String[] {
      "auth_backends.1 = oauth2",
      "auth_backends.2 = internal",
      "auth_oauth2.resource_server_id = usual",
      "auth_oauth2.scope_prefix = rabbitmq.",
      "auth_oauth2.issuer = " + url("usual"),
      "auth_oauth2.resource_servers.brief.oauth_provider_id = second",
      "auth_oauth2.oauth_providers.second.issuer = " + url("brief")
    };
  }

  public String token(String issuer, String client, String scopes) {
    return new Api(URI.create(url(issuer)), client, "secret")
        .send(
            "POST",
            "/token",
            "grant_type=client_credentials&scope=" + Api.encode(scopes),
            "Content-Type",
            "application/x-www-form-urlencoded")
        .expect(200)
        .json()
        .path("access_token")
        .asText();
  }

  @Override
  public void close() {
    server.shutdown();
  }
}
