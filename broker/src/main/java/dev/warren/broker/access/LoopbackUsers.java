package dev.warren.broker.access;

import java.util.Set;

/**
 * Which logins are good from this machine only.
 *
 * @param names those under {@code loopback_users}
 */
public record LoopbackUsers(Set<String> names) {
  /** The default user's name, and its password. */
  public static final String GUEST = "guest";

  /**
   * Everybody knows the default password, so no setting frees another user who has it. Only {@code
   * guest} itself can be freed, by name, as RabbitMQ's users do for development.
   */
  public boolean restricts(String user, String password) {
    return names.contains(user) || (password.equals(GUEST) && !user.equals(GUEST));
  }
}
