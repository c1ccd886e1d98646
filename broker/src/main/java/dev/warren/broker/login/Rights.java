package dev.warren.broker.login;

import dev.warren.broker.access.Action;
import dev.warren.broker.topology.VirtualHost;

/**
 * What a principal may do. Any thread may ask, and is never made to wait: rights that must ask a
 * service first throw {@link Undecided}.
 */
public interface Rights {
  boolean mayEnter(VirtualHost vhost);

  /** The default exchange is named {@code amq.default}. */
  boolean allows(VirtualHost vhost, Action action, Resource kind, String name);

  /** Judges a routing key or a binding key on a topic exchange. */
  boolean allowsTopic(VirtualHost vhost, Action action, String exchange, String key);

  /** Whether it may read every message of a topic exchange, whatever its key. */
  default boolean allowsAllTopics(VirtualHost vhost, String exchange) {
    return allowsTopic(vhost, Action.READ, exchange, "#");
  }

  /** Makes it ask again about what it has refused, which may have been granted since. */
  default void forgetRefusals() {}

  /** The short name of the backend that gave them. */
  String backend();

  /** What {@link AuthBackend#restore} needs. It is stored with a link, so it holds no secret. */
  default String saved() {
    return "";
  }
}
