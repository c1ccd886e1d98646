package dev.warren.broker.login;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A source of logins, such as the broker's own users or a directory. Event loops call it, so no
 * method waits. Its futures complete on any thread, and fail with {@link LoginRefused} or {@link
 * ProviderUnavailable}.
 */
public interface AuthBackend {
  /** The name of the backend that has the broker's own users. */
  String INTERNAL = "internal";

  CompletableFuture<Principal> authenticate(LoginAttempt attempt);

  /**
   * Gives the rights of a user whom another backend has authenticated.
   *
   * @param tags those that the other backend gave
   */
  default CompletableFuture<Principal> authorize(LoginAttempt attempt, List<String> tags) {
    return authenticate(attempt);
  }

  /**
   * Rebuilds the rights that a user had when it saved a link, which has no password or token.
   *
   * @param saved what {@link Rights#saved} gave
   * @throws LoginRefused if that takes the user's secret
   */
  default Rights restore(String name, List<String> tags, String saved) {
    throw new LoginRefused("its backend gives no rights without a login");
  }

  /** The outside services that it depends on. */
  default List<Provider> providers() {
    return List.of();
  }

  default void clearCache() {}

  default void close() {}
}
