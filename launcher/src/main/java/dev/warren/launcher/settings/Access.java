package dev.warren.launcher.settings;

import dev.warren.broker.access.LoopbackUsers;
import dev.warren.server.Credentials;
import dev.warren.server.tls.CertificateName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The settings for how clients log in, and from where.
 *
 * @param mechanisms SASL names, in the order to offer them
 * @param anonymous the login that ANONYMOUS stands for. If there is one, AMQP 1.0 offers it
 *     whatever the mechanisms
 * @param loopbackUsers who may connect from this machine only
 */
public record Access(
    List<String> mechanisms,
    Optional<Credentials> anonymous,
    Set<String> loopbackUsers,
    CertificateName certificateName) {
  private static final List<String> DEFAULT_MECHANISMS = List.of("PLAIN", "AMQPLAIN");

  private static final String ANONYMOUS = "ANONYMOUS";

  /** RabbitMQ takes any word but true for false. One that could mean true is refused here. */
  private static final ValueType<Boolean> RESTRICTED =
      ValueType.TEXT
          .where("true or false", text -> text.matches("(?i)true|false|no|none|off|0"))
          .map(Boolean::valueOf);

  static Access from(Conf conf) {
    ValueType<String> mechanism = ValueType.oneOf("PLAIN", "AMQPLAIN", "EXTERNAL", ANONYMOUS);
    List<String> listed =
        conf.each("auth_mechanisms", mechanism).values().stream().distinct().toList();
    List<String> mechanisms = new ArrayList<>(listed.isEmpty() ? DEFAULT_MECHANISMS : listed);
    Optional<String> user = conf.get("anonymous_login_user", ValueType.NAME);
    Optional<String> password = conf.get("anonymous_login_pass", ValueType.PASSWORD);
    boolean byDefault = listed.isEmpty() && user.isEmpty() && password.isEmpty();
    // RabbitMQ offers it by default. Here only AMQP 1.0 does, whose clients rely on that.
    if (user.equals(Optional.of("none"))) {
      mechanisms.remove(ANONYMOUS);
    } else if (user.isPresent() && listed.isEmpty()) {
      mechanisms.add(ANONYMOUS);
    }
    return new Access(
        List.copyOf(mechanisms),
        mechanisms.contains(ANONYMOUS) || byDefault
            ? Optional.of(
                new Credentials(
                    user.orElse(LoopbackUsers.GUEST), password.orElse(LoopbackUsers.GUEST)))
            : Optional.empty(),
        loopbackUsers(conf),
        TlsKeys.certificateName(conf));
  }

  private static Set<String> loopbackUsers(Conf conf) {
    Map<String, Boolean> users = new HashMap<>(conf.each("loopback_users", RESTRICTED));
    // RabbitMQ lets guest in from anywhere once another user is listed. Here that must be explicit.
    users.putIfAbsent("guest", true);
    users.values().removeIf(restricted -> !restricted);
    boolean none = conf.get("loopback_users", ValueType.NONE).isPresent();
    return none ? Set.of() : Set.copyOf(users.keySet());
  }
}
