package dev.warren.routing;

/**
 * What a binding leads to: a queue or an exchange. Routers tell destinations apart by {@code
 * equals}.
 */
public interface Destination {
  /**
   * Returns the name that a consistent-hash exchange hashes. It must be the same on every node and
   * after a restart, and differ from every other destination's, even between a queue and an
   * exchange.
   */
  String hashName();

  /** Whether this node keeps it, or shares it with the whole cluster. */
  default boolean isLocal() {
    return true;
  }
}
