package dev.warren.broker.login;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Has one backend check who a user is, and another say what it may do. */
public record SplitBackend(AuthBackend authn, AuthBackend authz) implements AuthBackend {
  @Override
  public CompletableFuture<Principal> authenticate(LoginAttempt attempt) {
    return authn
        .authenticate(attempt)
        .thenCompose(
            user ->
                authz
                    .authorize(
                        new LoginAttempt(user.name(), attempt.password(), attempt.address()),
                        user.tags())
                    .thenApply(user::authorizedBy));
  }

  @Override
  public CompletableFuture<Principal> authorize(LoginAttempt attempt, List<String> tags) {
    return authz.authorize(attempt, tags);
  }
}
