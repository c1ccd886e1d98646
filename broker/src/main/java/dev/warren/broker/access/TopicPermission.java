package dev.warren.broker.access;

import java.util.regex.Pattern;

/**
 * Which routing keys a user may publish and bind on one topic exchange. The patterns may use {@code
 * {username}} and {@code {vhost}}.
 */
public record TopicPermission(
    String vhost, String user, String exchange, String write, String read) {
  /** One of the patterns, with its variables filled in as literal text. */
  public String expand(String pattern) {
    return pattern
        .replace("{username}", Pattern.quote(user))
        .replace("{vhost}", Pattern.quote(vhost));
  }
}
