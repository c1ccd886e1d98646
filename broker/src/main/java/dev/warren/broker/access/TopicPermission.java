package dev.warren.broker.access;

import dev.warren.codec.record.Tag;
import java.util.regex.Pattern;

/**
 * Which routing keys a user may publish and bind on one topic exchange. The patterns may use {@code
 * {username}} and {@code {vhost}}.
 */
@Tag("TopicPermission")
public record TopicPermission(
    @Tag("vhost") String vhost,
    @Tag("user") String user,
    @Tag("exchange") String exchange,
    @Tag("write") String write,
    @Tag("read") String read) {
  /** One of the patterns, with its variables filled in as literal text. */
  public String expand(String pattern) {
    return pattern
        .replace("{username}", Pattern.quote(user))
        .replace("{vhost}", Pattern.quote(vhost));
  }
}
