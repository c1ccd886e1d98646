package dev.warren.management.http;

import dev.warren.broker.access.PasswordHash;
import dev.warren.broker.access.User;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A login to the web console, which a cookie stands for. It ends when anyone else changes the
 * password.
 */
final class ConsoleLogin {
  final String user;
  final boolean loopbackOnly;
  private final Set<PasswordHash> passwords = ConcurrentHashMap.newKeySet();

  ConsoleLogin(User user, boolean loopbackOnly) {
    this.user = user.name();
    this.loopbackOnly = loopbackOnly;
    passwords.add(user.password());
  }

  /** The old password counts too, since the console goes on asking while the change is made. */
  void allow(PasswordHash next) {
    passwords.add(next);
  }

  boolean isValidFor(User current) {
    return current.hasPassword() && passwords.contains(current.password());
  }
}
