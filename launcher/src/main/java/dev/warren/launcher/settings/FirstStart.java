package dev.warren.launcher.settings;

import static dev.warren.broker.access.LoopbackUsers.GUEST;
import static dev.warren.launcher.settings.ValueType.NAME;
import static dev.warren.launcher.settings.ValueType.REGEX;

import java.util.List;
import java.util.Map;

/** The vhost and the user that a node with an empty data directory begins with. */
public record FirstStart(
    String vhost, String user, Secret password, List<String> tags, Permissions permissions) {

  /** Regular expressions for the names that the user may configure, write to and read from. */
  public record Permissions(String configure, String write, String read) {}

  private static final ValueType<Secret> PASSWORD = ValueType.PASSWORD.map(Secret::new);

  /** Returns whether name and password are the defaults, which are no secret. */
  public boolean isGuest() {
    return user.equals(GUEST) && password.reveal().equals(GUEST);
  }

  static FirstStart from(Conf conf) {
    Map<String, Boolean> tags = conf.each("default_user_tags", ValueType.BOOLEAN);
    return new FirstStart(
        conf.get("default_vhost", "RABBITMQ_DEFAULT_VHOST", NAME).orElse("/"),
        conf.get("default_user", "RABBITMQ_DEFAULT_USER", NAME).orElse(GUEST),
        conf.get("default_pass", "RABBITMQ_DEFAULT_PASS", PASSWORD).orElse(new Secret(GUEST)),
        tags.isEmpty()
            ? List.of("administrator")
            : tags.entrySet().stream().filter(Map.Entry::getValue).map(Map.Entry::getKey).toList(),
        new Permissions(
            conf.get("default_permissions.configure", REGEX).orElse(".*"),
            conf.get("default_permissions.write", REGEX).orElse(".*"),
            conf.get("default_permissions.read", REGEX).orElse(".*")));
  }
}
