package dev.warren.auth.oauth2;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.factories.DefaultJWSVerifierFactory;
import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKMatcher;
import com.nimbusds.jose.jwk.KeyConverter;
import com.nimbusds.jose.jwk.KeyType;
import com.nimbusds.jose.jwk.KeyUse;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import dev.warren.broker.login.LoginRefused;
import dev.warren.broker.login.Principal;
import java.io.IOException;
import java.security.Key;
import java.security.PrivateKey;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/** Checks a JWT's signature, audience, issuer and time, away from event loops. */
final class TokenVerifier {
  private static final int MAX_LENGTH = 64 << 10;

  /** How far a provider's clock may be ahead. Expiry has no such allowance. */
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(1);

  private final List<ResourceServer> servers;
  private final Map<ProviderOptions, Issuer> providers = new HashMap<>();
  private final Executor worker;
  private final InstantSource clock;

  TokenVerifier(List<ResourceServer> servers, Executor worker, InstantSource clock)
      throws IOException {
    this.servers = servers;
    this.worker = worker;
    this.clock = clock;
    for (ResourceServer server : servers) {
      if (!providers.containsKey(server.provider())) {
        providers.put(server.provider(), new Issuer(server.provider()));
      }
    }
  }

  Collection<Issuer> providers() {
    return providers.values();
  }

  /**
   * Fails with {@link LoginRefused}, or with {@link ProviderUnavailable} if its provider is down.
   */
  CompletableFuture<Principal> verify(String text) {
    return completedFuture(text).thenComposeAsync(this::parse, worker);
  }

  private CompletableFuture<Principal> parse(String text) {
    if (text.length() > MAX_LENGTH) {
      throw new LoginRefused("the token is larger than 64 KiB");
    }
    SignedJWT jwt;
    JWTClaimsSet claims;
    try {
      jwt = SignedJWT.parse(text.strip());
      claims = jwt.getJWTClaimsSet();
    } catch (ParseException | RuntimeException e) {
      throw new LoginRefused("it is not a signed JWT");
    }
    ResourceServer server = serverFor(claims);
    Issuer provider = Objects.requireNonNull(providers.get(server.provider()));
    Instant expiry = checkTime(claims);
    JWSHeader header = jwt.getHeader();
    Set<String> allowed = server.provider().algorithms();
    if (!allowed.isEmpty() && !allowed.contains(header.getAlgorithm().getName())) {
      throw new LoginRefused("the token's algorithm is not one of " + allowed);
    }
    return provider
        .keys(header.getKeyID() == null ? server.provider().defaultKey() : header.getKeyID())
        .thenAcceptAsync(keys -> checkSignature(jwt, keys), worker)
        .thenCompose(signed -> provider.isIssuer(claims.getIssuer()))
        .thenApply(
            issued -> {
              if (!issued) {
                throw new LoginRefused(
                    "the token is from another issuer: "
                        + String.valueOf(claims.getIssuer()).replaceAll("[^!-~]", "?"));
              }
              Scopes scopes =
                  new Scopes(ScopeClaims.read(server, claims.getClaims()), claims.getClaims());
              return Principal.outside(
                  provider.source(),
                  userOf(server, claims),
                  scopes.tags(),
                  new TokenRights(scopes),
                  expiry);
            });
  }

  private ResourceServer serverFor(JWTClaimsSet claims) {
    List<String> audience =
        claims.getAudience().stream()
            .filter(Objects::nonNull)
            .flatMap(each -> Stream.of(each.split(" ")))
            .toList();
    List<ResourceServer> named =
        servers.stream().filter(server -> audience.contains(server.id())).toList();
    List<ResourceServer> found =
        named.isEmpty()
            ? servers.stream().filter(server -> !server.verifiesAudience()).toList()
            : named;
    if (found.size() != 1) {
      throw new LoginRefused(
          "the token's audience must be exactly one of "
              + servers.stream().map(ResourceServer::id).toList());
    }
    return found.get(0);
  }

  @SuppressWarnings("JavaUtilDate") // The library's type.
  private Instant checkTime(JWTClaimsSet claims) {
    Instant now = clock.instant();
    if (claims.getExpirationTime() == null) {
      throw new LoginRefused("the token has no exp");
    }
    Instant expiry = claims.getExpirationTime().toInstant();
    if (!expiry.isAfter(now)) {
      throw new LoginRefused("the token expired at " + expiry);
    } else if (claims.getNotBeforeTime() != null
        && claims.getNotBeforeTime().toInstant().isAfter(now.plus(CLOCK_SKEW))) {
      throw new LoginRefused("the token is not valid yet");
    }
    return expiry;
  }

  private static void checkSignature(SignedJWT jwt, List<JWK> keys) {
    if (keys.isEmpty()) {
      throw new LoginRefused("the token is signed with an unknown key");
    }
    var algorithm = jwt.getHeader().getAlgorithm();
    JWKMatcher fitting =
        new JWKMatcher.Builder()
            .keyTypes(KeyType.forAlgorithm(algorithm))
            .keyUses(KeyUse.SIGNATURE, null)
            .algorithms(algorithm, null)
            .build();
    List<Key> usable = KeyConverter.toJavaKeys(keys.stream().filter(fitting::matches).toList());
    if (usable.isEmpty()) {
      throw new LoginRefused("the token's algorithm does not fit its key");
    } else if (usable.stream()
        .noneMatch(key -> !(key instanceof PrivateKey) && isSignedBy(jwt, key))) {
      throw new LoginRefused("the token's signature is wrong");
    }
  }

  private static boolean isSignedBy(SignedJWT jwt, Key key) {
    try {
      return jwt.verify(new DefaultJWSVerifierFactory().createJWSVerifier(jwt.getHeader(), key));
    } catch (JOSEException e) {
      return false;
    }
  }

  private static String userOf(ResourceServer server, JWTClaimsSet claims) {
    String name =
        Stream.concat(server.nameClaims().stream(), Stream.of("sub", "client_id"))
            .map(claim -> claims.getClaim(claim) instanceof String text ? text : "")
            .filter(text -> !text.isEmpty())
            .findFirst()
            .orElse("unknown");
    if (name.chars().anyMatch(Character::isISOControl)) {
      throw new LoginRefused("the token's user name holds a control character");
    }
    return name;
  }
}
