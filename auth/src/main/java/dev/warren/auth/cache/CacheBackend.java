package dev.warren.auth.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.warren.broker.login.AuthBackend;
import dev.warren.broker.login.LoginAttempt;
import dev.warren.broker.login.LoginRefused;
import dev.warren.broker.login.Principal;
import dev.warren.concurrent.Futures;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Remembers another backend's logins for a while. Those who share a login also share what its
 * rights have learnt, so a storm of reconnects asks the service once. An outage is never kept.
 */
public final class CacheBackend implements AuthBackend {
  private static final int MAX_LOGINS = 10_000;

  /** The tags are null for an authentication. */
  private record Key(
      String name, @Nullable String fingerprint, String address, @Nullable List<String> tags) {}

  private final AuthBackend cached;
  private final boolean keepsRefusals;
  private final UnaryOperator<String> fingerprint;
  private final Cache<Key, CompletableFuture<Principal>> logins;

  /** The fingerprint tells passwords apart without keeping them. */
  public CacheBackend(
      AuthBackend cached,
      Duration ttl,
      boolean keepsRefusals,
      UnaryOperator<String> fingerprint,
      LongSupplier nanoTime) {
    this.cached = cached;
    this.keepsRefusals = keepsRefusals;
    this.fingerprint = fingerprint;
    this.logins =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .ticker(nanoTime::getAsLong)
            .maximumSize(MAX_LOGINS)
            .expireAfterWrite(ttl)
            .build();
  }

  @Override
  public CompletableFuture<Principal> authenticate(LoginAttempt attempt) {
    return remembered(key(attempt, null), () -> cached.authenticate(attempt));
  }

  @Override
  public CompletableFuture<Principal> authorize(LoginAttempt attempt, List<String> tags) {
    return remembered(key(attempt, tags), () -> cached.authorize(attempt, tags));
  }

  @Override
  public void clearCache() {
    logins.invalidateAll();
  }

  private Key key(LoginAttempt attempt, @Nullable List<String> tags) {
    String password = attempt.password();
    return new Key(
        attempt.name(),
        password == null ? null : fingerprint.apply(password),
        attempt.address(),
        tags);
  }

  private CompletableFuture<Principal> remembered(
      Key key, Supplier<CompletableFuture<Principal>> ask) {
    CompletableFuture<Principal> login =
        Objects.requireNonNull(logins.get(key, absent -> ask.get()));
    return login.whenComplete(
        (user, failure) -> {
          if (failure == null && !keepsRefusals) {
            user.rights().forgetRefusals();
          } else if (failure != null
              && !(keepsRefusals && Futures.cause(failure) instanceof LoginRefused)) {
            logins.asMap().remove(key, login);
          }
        });
  }
}
