package dev.warren.launcher.settings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.auth.oauth2.OpenIdOptions;
import dev.warren.auth.oauth2.ResourceServer;
import dev.warren.auth.oauth2.SigningKey;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OAuthKeysTest extends OnFiles {
  private static final String USED =
      "auth_backends.1 = oauth2\nauth_oauth2.resource_server_id = mq\n";
  private static final String ISSUER = "auth_oauth2.issuer = https://sso.example/realm/\n";

  @Test
  void aResourceServerInheritsWhatItDoesNotSet() throws IOException {
    AuthKeys keys =
        read(
                USED,
                ISSUER,
                "auth_oauth2.discovery_endpoint_params.appid = a b",
                "auth_oauth2.preferred_username_claims.10 = last",
                "auth_oauth2.preferred_username_claims.2 = first",
                "auth_oauth2.scope_aliases.1.alias = api://admin",
                "auth_oauth2.scope_aliases.1.scope = mq.tag:administrator mq.read:*/*",
                "auth_oauth2.https.hostname_verification = wildcard",
                "auth_oauth2.resource_servers.1.id = dev",
                "auth_oauth2.resource_servers.1.scope_prefix = ''",
                "management.oauth_enabled = true",
                "management.oauth_client_id = ui",
                "management.oauth_client_secret = hush",
                "management.oauth_resource_servers.1.id = dev",
                "management.oauth_resource_servers.1.oauth_client_id = other")
            .auth();

    assertThat(keys.oauth2()).extracting(ResourceServer::scopePrefix).containsExactly("mq.", "");
    ResourceServer dev = keys.oauth2().get(1);
    assertThat(dev.nameClaims()).containsExactly("first", "last");
    assertThat(dev.scopeAliases())
        .isEqualTo(Map.of("api://admin", List.of("mq.tag:administrator", "mq.read:*/*")));
    assertThat(dev.provider().discovery())
        .hasToString("https://sso.example/realm/.well-known/openid-configuration?appid=a%20b");
    assertThat(keys.signIn().providers())
        .extracting(OpenIdOptions::clientSecret)
        .containsExactly("hush", null);
    assertThat(keys.signIn().offersPassword()).isFalse();
    assertThat(keys.toString()).doesNotContain("hush");
  }

  @Test
  void erlangTermsSayTheSame() throws IOException {
    write(
        "advanced.config",
        """
        [{rabbit, [{auth_backends, [rabbit_auth_backend_oauth2]}]},
         {rabbitmq_auth_backend_oauth2, [
           {resource_server_id, <<"mq">>}, {extra_scopes_source, <<"roles">>},
           {scope_aliases, #{<<"api://a.b">> => [<<"mq.read:*/*">>, <<"mq.tag:management">>]}},
           {key_config, [{jwks_url, "https://sso.example/keys"}, {cacertfile, "/ca.pem"}, {algorithms, [<<"RS256">>]},
             {signing_keys, #{<<"a.1">> => {map, #{<<"kty">> => <<"MAC">>}}, <<"b">> => {pem, <<"text">>}, <<"c">> => {pem_file, "/c.pem"}}}]}]}].
        """);

    ResourceServer server = read("").auth().oauth2().get(0);
    assertThat(server.scopeClaims()).containsExactly("roles");
    assertThat(server.scopeAliases())
        .isEqualTo(Map.of("api://a.b", List.of("mq.read:*/*", "mq.tag:management")));
    assertThat(server.provider().endpoints()).containsOnlyKeys("jwks_uri");
    assertThat(server.provider().algorithms()).containsExactly("RS256");
    assertThat(server.provider().tls().defaults()).containsEntry("cacertfile", "/ca.pem");
    assertThat(server.provider().signingKeys().values())
        .extracting(SigningKey::text)
        .containsOnly("{\"kty\":\"MAC\"}", "text", "/c.pem");
  }

  @Test
  void whatIsUnsafeOrIncompleteStopsTheStart() throws IOException {
    assertThat(error("auth_backends.1 = oauth2")).contains("needs auth_oauth2.resource_server_id");
    assertThat(error(USED)).contains("needs auth_oauth2.issuer");
    assertThat(error(USED, "auth_oauth2.jwks_uri = http://sso.example/keys")).contains("https://");
    assertThat(error(USED, ISSUER, "auth_oauth2.require_exp = false")).contains("never expires");
    assertThat(error(USED, ISSUER, "auth_oauth2.default_oauth_provider = x"))
        .contains("oauth_providers");
    assertThat(error(USED, ISSUER, "management.oauth_enabled = true")).contains("oauth_client_id");
  }
}
