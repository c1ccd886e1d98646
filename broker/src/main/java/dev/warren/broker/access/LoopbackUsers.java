package dev.warren.broker.access;

import java.text.Normalizer;
import java.util.Locale;
import java.util.Set;

/**
 * Decides which logins are accepted only from this machine.
 *
 * @param names those under {@code loopback_users}
 */
public record LoopbackUsers(Set<String> names) {
  /** The default user's name, which is also its password. */
  public static final String GUEST = "guest";

  /**
   * Whether this login must come from loopback. Any other user with the well-known default password
   * always must. Only {@code guest} itself can be exempted, as RabbitMQ's users do for development.
   */
  public boolean restricts(String user, String password) {
    return names.contains(user) || (password.equals(GUEST) && !user.equals(GUEST));
  }

  /** A directory takes a name in any letter case, and with stray spaces or invisible characters. */
  public boolean namesInAnySpelling(String user) {
    return names.stream().map(LoopbackUsers::folded).anyMatch(folded(user)::equals);
  }

  private static String folded(String name) {
    return Normalizer.normalize(name, Normalizer.Form.NFKD)
        .replaceAll("[\\p{Z}\\p{C}\\p{M}]", "")
        .toUpperCase(Locale.ROOT);
  }
}
