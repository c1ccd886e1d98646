package dev.warren.broker.login;

import java.util.Map;

/**
 * One thing that {@link RemoteRights} ask their service.
 *
 * @param variables by the names that RabbitMQ gives them in LDAP queries and HTTP requests
 */
public record Question(Subject subject, Map<String, String> variables) {
  /** What a question is about. */
  public enum Subject {
    VHOST,
    RESOURCE,
    TOPIC
  }
}
