package dev.warren.management.http;

import dev.warren.broker.access.PasswordHash;
import dev.warren.broker.access.User;
import dev.warren.broker.login.Authenticator;
import dev.warren.broker.login.LoginAttempt;
import dev.warren.broker.login.LoginRefused;
import dev.warren.broker.login.Principal;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A login to the web console, which a cookie stands for. It ends when its token expires, or when
 * anyone else changes or deletes its user. Used on the event loop, except for {@link #allow}.
 */
final class ConsoleLogin {
  private static final Duration RECHECK_AFTER = Duration.ofMinutes(1);

  final boolean loopbackOnly;

  /** Null unless it came by single sign-on. */
  final @Nullable ProviderSession session;

  private final Set<PasswordHash> passwords = ConcurrentHashMap.newKeySet();

  /** Kept where only logging in again can tell that the user, or a tag, has been taken away. */
  private final @Nullable LoginAttempt attempt;

  private CompletableFuture<Principal> user;
  private Instant checkedAt;

  ConsoleLogin(
      Principal user,
      LoginAttempt attempt,
      boolean loopbackOnly,
      @Nullable ProviderSession session,
      Instant now) {
    this.session = session;
    this.user = CompletableFuture.completedFuture(user);
    this.loopbackOnly = loopbackOnly;
    this.checkedAt = now;
    this.attempt = user.isInternal() || user.expiry() != null ? null : attempt;
    User account = user.account();
    if (account != null) {
      passwords.add(account.password());
    }
  }

  /** The old password counts too, since the console goes on asking while the change is made. */
  void allow(PasswordHash next) {
    if (!next.base64().isEmpty()) {
      passwords.add(next);
    }
  }

  /** Completes with its user as that is now, or fails with {@link LoginRefused} if it has ended. */
  CompletableFuture<Principal> user(Authenticator authenticator, Instant now) {
    if (session != null) {
      user = session.user(authenticator, now);
    } else if (attempt != null
        && user.isDone()
        && (user.isCompletedExceptionally() || now.isAfter(checkedAt.plus(RECHECK_AFTER)))) {
      user = authenticator.logInOverHttp(attempt);
      checkedAt = now;
    }
    return user.thenApply(
        current -> {
          User account = current.account();
          if (current.isDeleted()
              || current.hasExpired(now)
              || (account != null && !passwords.contains(account.password()))) {
            throw new LoginRefused("the login has ended");
          }
          return current;
        });
  }
}
