package dev.warren.auth.oauth2;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.nimbusds.jose.jwk.JWK;
import com.nimbusds.jose.jwk.JWKSet;
import dev.warren.broker.login.Provider;
import java.io.IOException;
import java.net.URI;
import java.text.ParseException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An issuer of tokens, with its keys and its OpenID configuration. */
final class Issuer {
  /** Less than a client has for its handshake. */
  private static final Duration TIMEOUT = Duration.ofSeconds(7);

  private final ProviderOptions options;
  private final ProviderCalls calls;
  private final Map<String, JWK> ownKeys = new HashMap<>();
  private final Published<Map<String, Object>> configuration;
  private final Published<List<JWK>> publishedKeys;

  private final Provider service;

  /** Reads the files of the settings, and fetches nothing yet. */
  Issuer(ProviderOptions options) throws IOException {
    String name =
        options.name().isEmpty() ? OAuthBackend.NAME : OAuthBackend.NAME + " " + options.name();
    this.options = options;
    this.calls = new ProviderCalls(options.tls());
    for (var key : options.signingKeys().entrySet()) {
      ownKeys.put(key.getKey(), key.getValue().read());
    }
    this.configuration = new Published<>(this::discover, Published.Timer.SYSTEM);
    this.service = new Provider(name, TIMEOUT, () -> fetchKeys().thenApply(keys -> true));
    this.publishedKeys =
        new Published<>(() -> service.call(this::fetchKeys), Published.Timer.SYSTEM);
  }

  /** Keeps its users apart from another provider's of the same name. */
  String source() {
    return options.name().isEmpty() ? OAuthBackend.NAME : OAuthBackend.NAME + "/" + options.name();
  }

  ProviderCalls calls() {
    return calls;
  }

  /** Returns the keys that have this id, or all if it is null. An unknown id asks the provider. */
  CompletableFuture<List<JWK>> keys(@Nullable String id) {
    JWK own = id == null ? null : ownKeys.get(id);
    if (own != null) {
      return completedFuture(List.of(own));
    }
    List<JWK> fallback = id == null ? List.copyOf(ownKeys.values()) : List.of();
    if (!publishesKeys()) {
      return completedFuture(fallback);
    }
    CompletableFuture<List<JWK>> known = publishedKeys.get();
    boolean isCopy = known.isDone();
    return known
        .thenCompose(keys -> isCopy && withId(keys, id).isEmpty() ? publishedKeys.newer() : known)
        .thenApply(keys -> Stream.concat(fallback.stream(), withId(keys, id).stream()).toList());
  }

  private static List<JWK> withId(List<JWK> keys, @Nullable String id) {
    return keys.stream().filter(key -> id == null || id.equals(key.getKeyID())).toList();
  }

  private boolean publishesKeys() {
    return options.discovery() != null || options.endpoints().containsKey(ProviderOptions.JWKS_URI);
  }

  /** Returns what the health check asks, unless all keys are in the settings. */
  Optional<Provider> service() {
    return publishesKeys() ? Optional.of(service) : Optional.empty();
  }

  /** A provider may call itself by another name than the address at which it is reached. */
  CompletableFuture<Boolean> isIssuer(@Nullable String claimed) {
    String issuer = options.issuer();
    if (issuer == null && options.otherIssuers().isEmpty()) {
      return completedFuture(true);
    } else if (claimed == null) {
      return completedFuture(false);
    } else if (options.otherIssuers().contains(claimed)
        || (issuer != null
            && issuer.replaceFirst("/$", "").equals(claimed.replaceFirst("/$", "")))) {
      return completedFuture(true);
    }
    return configuration
        .get()
        .thenApply(
            said ->
                claimed.equals(said.get("issuer"))
                    || claimed.equals(said.get("access_token_issuer")))
        .exceptionally(unknown -> false);
  }

  /** Looks in the settings first, and then in the OpenID configuration. */
  CompletableFuture<URI> endpoint(String name) {
    URI given = options.endpoints().get(name);
    if (given != null) {
      return completedFuture(given);
    }
    return configuration
        .get()
        .thenApply(
            said -> {
              if (said.get(name) instanceof String address && ProviderOptions.isSafe(address)) {
                return URI.create(address);
              }
              throw new CompletionException(
                  new IOException(
                      "the provider " + options.issuer() + " names no " + name + " with https"));
            });
  }

  private CompletableFuture<Map<String, Object>> discover() {
    URI address = options.discovery();
    return address == null ? completedFuture(Map.of()) : calls.get(address);
  }

  private CompletableFuture<List<JWK>> fetchKeys() {
    return endpoint(ProviderOptions.JWKS_URI)
        .thenCompose(
            address ->
                calls
                    .get(address)
                    .thenApply(
                        json -> {
                          try {
                            // A secret that anyone can fetch proves nothing.
                            return JWKSet.parse(json).toPublicJWKSet().getKeys();
                          } catch (ParseException e) {
                            throw ProviderCalls.failure(address, "is not a set of JSON web keys");
                          }
                        }));
  }
}
