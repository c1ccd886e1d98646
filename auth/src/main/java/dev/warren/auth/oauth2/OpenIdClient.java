package dev.warren.auth.oauth2;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.nimbusds.jose.util.Base64URL;
import java.io.IOException;
import java.net.URI;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The console's side of OpenID Connect's authorization code flow, with PKCE. It keeps nothing
 * between the steps, so any node can take each. A provider that is down fails a step with an {@link
 * IOException}.
 */
public final class OpenIdClient {
  /** Where to send the browser, and what it must keep until it comes back. */
  public record Start(URI address, String state, String verifier) {}

  /** What a provider has issued. The access token is not yet verified. */
  public record Tokens(String access, @Nullable String refresh, @Nullable String id) {
    @Override
    public String toString() {
      return "(tokens)";
    }
  }

  /** The provider has answered, and gives no token. */
  public static final class Denied extends RuntimeException {
    private static final long serialVersionUID = 1;

    Denied(String error) {
      super("The provider refused the sign-in: " + error, null, false, false);
    }
  }

  private final OpenIdOptions options;
  private final Issuer provider;
  private final SecureRandom random = new SecureRandom();

  public OpenIdClient(OpenIdOptions options) throws IOException {
    this.options = options;
    this.provider = new Issuer(options.provider());
  }

  public OpenIdOptions options() {
    return options;
  }

  public CompletableFuture<Start> start(String returnAddress) {
    String state = randomText();
    String verifier = randomText();
    Map<String, String> query = new HashMap<>(options.authorizationParameters());
    query.putAll(
        Map.of(
            "response_type",
            "code",
            "client_id",
            options.clientId(),
            "redirect_uri",
            returnAddress,
            "scope",
            options.scopes(),
            "state",
            state,
            "code_challenge",
            challenge(verifier),
            "code_challenge_method",
            "S256"));
    return provider
        .endpoint("authorization_endpoint")
        .thenApply(
            address -> new Start(ProviderOptions.withQuery(address, query), state, verifier));
  }

  public CompletableFuture<Tokens> finish(String code, String verifier, String returnAddress) {
    return request(
        Map.of(
            "grant_type",
            "authorization_code",
            "code",
            code,
            "code_verifier",
            verifier,
            "redirect_uri",
            returnAddress),
        new Tokens("", null, null));
  }

  /** Needs a refresh token. */
  public CompletableFuture<Tokens> refresh(Tokens old) {
    return request(
        Map.of("grant_type", "refresh_token", "refresh_token", Objects.requireNonNull(old.refresh)),
        old);
  }

  /** Returns where the browser ends its session with the provider, if there is such a place. */
  public CompletableFuture<Optional<URI>> signOutAddress(Tokens tokens, String returnAddress) {
    Map<String, String> query =
        new HashMap<>(
            Map.of("client_id", options.clientId(), "post_logout_redirect_uri", returnAddress));
    if (tokens.id != null) {
      query.put("id_token_hint", tokens.id);
    }
    return provider
        .endpoint("end_session_endpoint")
        .thenApply(address -> Optional.of(ProviderOptions.withQuery(address, query)))
        .exceptionally(none -> Optional.empty());
  }

  private CompletableFuture<Tokens> request(Map<String, String> grant, Tokens old) {
    Map<String, String> form = new HashMap<>(options.tokenParameters());
    form.putAll(grant);
    form.put("client_id", options.clientId());
    if (options.clientSecret() != null) {
      form.put("client_secret", options.clientSecret());
    }
    return provider
        .endpoint("token_endpoint")
        .thenCompose(
            address ->
                provider
                    .calls()
                    .post(address, form)
                    .thenApply(
                        answer -> {
                          Map<String, Object> json = answer.json();
                          if (answer.status() == 200
                              && json.get("access_token") instanceof String access) {
                            return new Tokens(
                                access,
                                json.get("refresh_token") instanceof String next
                                    ? next
                                    : old.refresh,
                                json.get("id_token") instanceof String id ? id : old.id);
                          } else if (answer.status() < 500
                              && json.get("error") instanceof String error
                              && error.matches("[a-z_]{1,40}")) {
                            throw new Denied(error);
                          }
                          throw ProviderCalls.failure(
                              address, "answered " + answer.status() + " without a token");
                        }));
  }

  private String randomText() {
    byte[] bytes = new byte[32];
    random.nextBytes(bytes);
    return Base64URL.encode(bytes).toString();
  }

  private static String challenge(String verifier) {
    try {
      return Base64URL.encode(
              MessageDigest.getInstance("SHA-256").digest(verifier.getBytes(US_ASCII)))
          .toString();
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JDK has SHA-256", e);
    }
  }
}
