package dev.warren.launcher.settings;

import dev.warren.server.tls.CertificateName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The settings for how clients log in, and from where.
 *
 * @param mechanisms SASL names, in the order to offer them
 * @param loopbackUsers who may connect from this machine only
 */
public record Access(
    List<String> mechanisms, Set<String> loopbackUsers, CertificateName certificateName) {
  private static final List<String> DEFAULT_MECHANISMS = List.of("PLAIN", "AMQPLAIN");

  static Access from(Conf conf) {
    ValueType<String> mechanism = ValueType.oneOf("PLAIN", "AMQPLAIN", "EXTERNAL");
    List<String> listed =
        conf.each("auth_mechanisms", mechanism).values().stream().distinct().toList();
    return new Access(
        listed.isEmpty() ? DEFAULT_MECHANISMS : listed,
        loopbackUsers(conf),
        TlsKeys.certificateName(conf));
  }

  private static Set<String> loopbackUsers(Conf conf) {
    Map<String, Boolean> users = new HashMap<>(conf.each("loopback_users", ValueType.BOOLEAN));
    // RabbitMQ lets guest in from anywhere once another user is listed. Here that must be explicit.
    users.putIfAbsent("guest", true);
    users.values().removeIf(restricted -> !restricted);
    boolean none = conf.get("loopback_users", ValueType.NONE).isPresent();
    return none ? Set.of() : Set.copyOf(users.keySet());
  }
}
