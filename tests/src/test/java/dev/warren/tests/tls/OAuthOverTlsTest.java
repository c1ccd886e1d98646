package dev.warren.tests.tls;

import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.webhooks.MockEndpoint;
import dev.warren.tests.webhooks.TestWebhook;
import java.util.Map;
import org.junit.jupiter.api.Test;

@WarrenOnly
class OAuthOverTlsTest extends OverTls {
  @Test
  void keysAndTokensComeOnlyFromAProviderWithTheRightCertificate() throws Exception {
    ECKey key = new ECKeyGenerator(Curve.P_256).generate();
    try (MockEndpoint provider = MockEndpoint.overTls(context(server));
        MockEndpoint receiver = new MockEndpoint();
        TestWebhook hook = new TestWebhook(warren.api(), "hook")) {
      String url = "https://127.0.0.1:" + provider.port();
      provider.answer(
          call ->
              call.reply(
                  call.line().contains("/keys")
                      ? new JWKSet(key).toString()
                      : "{\"access_token\": \"issued\"}"));
      warren
          .withSettings(
              "auth_backends.1 = oauth2",
              "auth_backends.2 = internal",
              "auth_oauth2.resource_server_id = good",
              "auth_oauth2.scope_prefix = mq.",
              "auth_oauth2.jwks_uri = " + url + "/keys",
              "auth_oauth2.https.cacertfile = " + caFile,
              "auth_oauth2.resource_servers.untrusted.oauth_provider_id = a",
              "auth_oauth2.oauth_providers.a.jwks_uri = " + url + "/keys",
              "auth_oauth2.resource_servers.misnamed.oauth_provider_id = b",
              "auth_oauth2.oauth_providers.b.jwks_uri = https://localhost:"
                  + provider.port()
                  + "/keys",
              "auth_oauth2.oauth_providers.b.https.cacertfile = " + caFile)
          .start();

      warren.api().as("", token(key, "good")).get("/api/whoami").expect(200);
      warren.api().as("", token(key, "untrusted")).get("/api/whoami").expect(503);
      warren.api().as("", token(key, "misnamed")).get("/api/whoami").expect(503);

      warren.api().put("/api/queues/%2F/hook", "{\"durable\": true}").expect(201);
      warren
          .api()
          .post("/messaging/%2F/exchanges/amq.default/messages?routing_key=hook", "1")
          .expect(200);
      String client =
          "'client-id': 'a', 'client-secret': 'b', 'token-endpoint': '" + url + "/token'";
      hook.define(receiver.url(), client).link().awaitError("retrying", "TLS failed");
      hook.define(receiver.url(), client, "'token-cacertfile': '" + caFile + "'");
      assertThat(receiver.await(1).get(0).header("authorization")).isEqualTo("Bearer issued");
    }
  }

  private static String token(ECKey key, String audience) throws Exception {
    var token =
        new JWSObject(
            new JWSHeader(JWSAlgorithm.ES256),
            new Payload(
                Map.<String, Object>of(
                    "aud",
                    audience,
                    "sub",
                    "ann",
                    "exp",
                    Integer.MAX_VALUE,
                    "scope",
                    "mq.tag:management")));
    token.sign(new ECDSASigner(key));
    return token.serialize();
  }
}
