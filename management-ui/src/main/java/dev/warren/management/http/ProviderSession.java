package dev.warren.management.http;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.auth.oauth2.OpenIdClient;
import dev.warren.auth.oauth2.OpenIdClient.Tokens;
import dev.warren.broker.login.Authenticator;
import dev.warren.broker.login.LoginAttempt;
import dev.warren.broker.login.LoginRefused;
import dev.warren.broker.login.Principal;
import dev.warren.concurrent.Futures;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tokens behind a console's single sign-on. They are renewed while the console is in use. */
final class ProviderSession {
  private static final Logger LOG = LoggerFactory.getLogger(ProviderSession.class);
  private static final Duration RETRY = Duration.ofSeconds(5);

  private final OpenIdClient client;
  private final String address;
  private Tokens tokens;
  private Principal user;
  private CompletableFuture<Principal> renewal;
  private Instant renewAt;
  private boolean denied;

  ProviderSession(OpenIdClient client, Tokens tokens, Principal user, String address, Instant now) {
    this.client = client;
    this.address = address;
    this.tokens = tokens;
    this.user = user;
    this.renewal = completedFuture(user);
    this.renewAt = halfLife(user, now);
  }

  private static Instant halfLife(Principal user, Instant now) {
    Instant expiry = user.expiry();
    return expiry == null ? Instant.MAX : now.plus(Duration.between(now, expiry).dividedBy(2));
  }

  /** Waits for the provider only if the present token has expired, or it has refused another. */
  synchronized CompletableFuture<Principal> user(Authenticator authenticator, Instant now) {
    if (!denied && tokens.refresh() != null && renewal.isDone() && now.isAfter(renewAt)) {
      renewAt = now.plus(RETRY);
      renewal =
          client
              .refresh(tokens)
              .thenCompose(next -> authenticator.logInOverHttp(keep(next)))
              .thenApply(renewed -> adopt(renewed, now))
              .whenComplete((renewed, failure) -> noteFailure(failure));
    }
    return denied || user.hasExpired(now) ? renewal : completedFuture(user);
  }

  private synchronized LoginAttempt keep(Tokens next) {
    tokens = next;
    return new LoginAttempt("", next.access(), address);
  }

  private synchronized Principal adopt(Principal renewed, Instant now) {
    if (!renewed.id().equals(user.id())) {
      throw new LoginRefused("the new token is for another user");
    }
    user = renewed;
    renewAt = halfLife(renewed, now);
    return renewed;
  }

  private synchronized void noteFailure(@Nullable Throwable failure) {
    if (failure != null) {
      Throwable cause = Futures.cause(failure);
      denied = cause instanceof OpenIdClient.Denied || cause instanceof LoginRefused;
      LOG.warn(
          "The console login of user '{}' is not renewed: {}", user.name(), cause.getMessage());
    }
  }

  synchronized CompletableFuture<Optional<URI>> signOutAddress(String returnAddress) {
    return client.signOutAddress(tokens, returnAddress);
  }
}
