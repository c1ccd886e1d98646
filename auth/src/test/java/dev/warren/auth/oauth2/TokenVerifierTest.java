package dev.warren.auth.oauth2;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.JWSSigner;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.PlainObject;
import com.nimbusds.jose.crypto.ECDSASigner;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.jwk.Curve;
import com.nimbusds.jose.jwk.ECKey;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.gen.ECKeyGenerator;
import com.sun.net.httpserver.HttpServer;
import dev.warren.broker.login.LoginRefused;
import dev.warren.broker.login.Principal;
import dev.warren.broker.login.ProviderUnavailable;
import dev.warren.server.tls.DiallingTls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TokenVerifierTest {
  private static final String GOOD = "'aud': 'mq', 'iss': 'https://sso.example/', 'exp': 2000";
  private ECKey key;
  private volatile String published = "";

  @BeforeEach
  void makeKey() throws JOSEException {
    key = new ECKeyGenerator(Curve.P_256).keyID("k").generate();
  }

  private TokenVerifier verifier(Map<String, URI> endpoints, Map<String, SigningKey> keys)
      throws IOException {
    var provider =
        new ProviderOptions(
            "",
            "https://sso.example",
            Set.of(),
            null,
            endpoints,
            keys,
            null,
            Set.of(),
            DiallingTls.DEFAULT);
    var server =
        new ResourceServer(
            "mq",
            true,
            "broker",
            "mq.",
            List.of("realm.roles", "https://a.example/roles", "by"),
            Map.of("dev", List.of("mq.tag:aliased")),
            List.of("email"),
            provider);
    return new TokenVerifier(List.of(server), Runnable::run, () -> Instant.ofEpochSecond(1000));
  }

  private Principal verify(String token) throws IOException {
    String json = key.toPublicJWK().toJSONString();
    return verifier(Map.of(), Map.of("k", new SigningKey("k", SigningKey.Form.JSON, json)))
        .verify(token)
        .join();
  }

  private static Payload payload(String claims) {
    return new Payload("{" + claims.replace('\'', '"') + "}");
  }

  private static String sign(JWSAlgorithm algorithm, String id, JWSSigner signer, String claims)
      throws JOSEException {
    var token = new JWSObject(new JWSHeader.Builder(algorithm).keyID(id).build(), payload(claims));
    token.sign(signer);
    return token.serialize();
  }

  private static String sign(ECKey with, String claims) throws JOSEException {
    return sign(JWSAlgorithm.ES256, with.getKeyID(), new ECDSASigner(with), claims);
  }

  @Test
  void deeplyNestedClaimsAreRefusedLikeAnyOtherText() {
    String claims = "'a': " + "[".repeat(20_000) + "]".repeat(20_000);
    assertThatThrownBy(() -> verify(sign(key, claims))).hasCauseInstanceOf(LoginRefused.class);
  }

  @Test
  void scopesComeFromEveryPlaceThatRabbitMqReads() throws Exception {
    Principal user =
        verify(
            sign(
                key,
                GOOD
                    + """
        , 'sub': '17', 'email': 'ann@hr', 'scope': 'mq.tag:plain other.tag:no', 'realm': {'roles': ['dev', 7]},
        'https://a.example/roles': 'mq.tag:url', 'by': {'mq': ['tag:map'], 'other': ['tag:no']},
        'authorization': {'permissions': [{'scopes': ['mq.tag:party']}]},
        'authorization_details': [{'type': 'broker', 'locations': ['cluster:m*/vhost:hr'], 'actions': ['monitoring', 'read']},
          {'type': 'broker', 'locations': 'cluster:other', 'actions': 'administrator'}]
        """));

    assertThat(user.name()).isEqualTo("ann@hr");
    assertThat(user.expiry()).isEqualTo(Instant.ofEpochSecond(2000));
    assertThat(user.tags())
        .containsExactly("aliased", "map", "monitoring", "party", "plain", "url");
    assertThat(user.rights().saved()).contains("read:hr/*/*").doesNotContain("ann");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      'aud': 'mq', 'iss': 'https://sso.example'                           | has no exp
      'aud': 'mq', 'iss': 'https://sso.example', 'exp': 1000              | expired at
      'aud': 'mq', 'iss': 'https://sso.example', 'exp': '2000'            | not a signed JWT
      'aud': 'mq', 'iss': 'https://sso.example', 'exp': 2000, 'nbf': 1500 | not valid yet
      'aud': 'crm', 'iss': 'https://sso.example', 'exp': 2000             | audience
      'iss': 'https://sso.example', 'exp': 2000                           | audience
      'aud': 'mq', 'iss': 'https://other.example', 'exp': 2000            | another issuer
      'aud': 'mq', 'exp': 2000                                            | another issuer
      """)
  void wrongClaimsAreRefused(String claims, String reason) {
    assertThatThrownBy(() -> verify(sign(key, claims)))
        .cause()
        .isInstanceOf(LoginRefused.class)
        .hasMessageContaining(reason);
  }

  @Test
  void onlyTheRightKindOfKeySigns() throws Exception {
    ECKey other = new ECKeyGenerator(Curve.P_256).keyID("k").generate();
    MACSigner publicKeyAsSecret = new MACSigner(key.toECPublicKey().getEncoded());

    assertThatThrownBy(() -> verify(new PlainObject(payload(GOOD)).serialize()))
        .hasMessageContaining("not a signed JWT");
    assertThatThrownBy(() -> verify(sign(other, GOOD))).hasMessageContaining("signature is wrong");
    assertThatThrownBy(() -> verify(sign(JWSAlgorithm.HS256, "k", publicKeyAsSecret, GOOD)))
        .hasMessageContaining("does not fit");
  }

  @Test
  void aPemFileReadsAsPeopleSaveIt(@TempDir Path directory) throws Exception {
    String body = Base64.getMimeEncoder().encodeToString(key.toECPublicKey().getEncoded());
    Path file =
        Files.writeString(
            directory.resolve("k.pem"),
            "\uFEFF -----BEGIN PUBLIC KEY----- \r\n" + body + "\r\n-----END PUBLIC KEY-----\r\n");
    var keys = Map.of("k", new SigningKey("k", SigningKey.Form.PEM_FILE, file.toString()));

    assertThat(verifier(Map.of(), keys).verify(sign(key, GOOD + ", 'sub': 's'")).join().name())
        .isEqualTo("s");
  }

  @Test
  void aSharedSecretMustBeLongEnough() throws Exception {
    String secret = "s".repeat(32);
    String json = "{\"kty\": \"MAC\", \"alg\": \"HMACSHA256\", \"value\": \"%s\"}";
    var keys = Map.of("k", new SigningKey("k", SigningKey.Form.JSON, json.formatted(secret)));

    assertThat(
            verifier(Map.of(), keys)
                .verify(sign(JWSAlgorithm.HS256, "k", new MACSigner(secret), GOOD)))
        .isCompleted();
    assertThatThrownBy(new SigningKey("k", SigningKey.Form.JSON, json.formatted("short"))::read)
        .hasMessageContaining("less than 32 bytes");
  }

  @Test
  @Tag("slow")
  void aRotatedKeyIsFetchedAndAnOutageLetsNoUnknownKeyIn() throws Exception {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(published.getBytes(UTF_8));
          }
        });
    server.start();
    ECKey next = new ECKeyGenerator(Curve.P_256).keyID("next").generate();
    TokenVerifier verifier =
        verifier(
            Map.of("jwks_uri", URI.create("http://127.0.0.1:" + server.getAddress().getPort())),
            Map.of());
    try {
      for (ECKey current : List.of(key, next)) {
        published = new JWKSet(current).toString();
        assertThat(verifier.verify(sign(current, GOOD)).join().name()).isEqualTo("unknown");
      }
      published = " ".repeat(2 << 20);
      assertThatThrownBy(verifier.verify(sign(key, GOOD))::join)
          .hasCauseInstanceOf(ProviderUnavailable.class);
      assertThat(verifier.verify(sign(next, GOOD))).isCompleted();
    } finally {
      server.stop(0);
    }
  }
}
