package dev.warren.broker.login;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/**
 * One thing that {@link RemoteRights} ask their service.
 *
 * @param variables by the names that RabbitMQ gives them in LDAP queries and HTTP requests
 */
public record Question(Subject subject, Map<String, String> variables) {
  /** Returns its variables, and those that name the user. */
  public Map<String, String> variablesFor(String user) {
    Map<String, String> all = new LinkedHashMap<>(Map.of("username", user));
    all.putAll(variables);
    if (subject == Subject.TOPIC) {
      all.put("variable_map.username", user);
      all.put("variable_map.vhost", Objects.requireNonNull(variables.get("vhost")));
    }
    return all;
  }

  /** What a question is about. */
  public enum Subject {
    VHOST,
    RESOURCE,
    TOPIC
  }
}
