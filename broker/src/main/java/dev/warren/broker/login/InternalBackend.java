package dev.warren.broker.login;

import dev.warren.broker.access.Logins;
import dev.warren.broker.access.User;
import dev.warren.broker.topology.Topology;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Logs in the users of the topology. */
record InternalBackend(Topology topology, Logins logins) implements AuthBackend {
  @Override
  public CompletableFuture<Principal> authenticate(LoginAttempt attempt) {
    String password = attempt.password();
    if (password == null) {
      return authorize(attempt, List.of());
    }
    User user = topology.user(attempt.name());
    if (user == null) {
      // A later backend may know the name, and its users must not each cost a hash.
      return CompletableFuture.failedFuture(
          new LoginRefused("invalid credentials", !attempt.name().isEmpty()));
    }
    return logins
        .check(user, password)
        .thenApply(
            right -> {
              if (!right) {
                throw new LoginRefused("invalid credentials");
              }
              return Principal.internal(topology, user.name());
            });
  }

  @Override
  public CompletableFuture<Principal> authorize(LoginAttempt attempt, List<String> tags) {
    return topology.user(attempt.name()) == null
        ? CompletableFuture.failedFuture(new LoginRefused("no such user"))
        : CompletableFuture.completedFuture(Principal.internal(topology, attempt.name()));
  }
}
