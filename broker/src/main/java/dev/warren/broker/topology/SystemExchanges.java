package dev.warren.broker.topology;

/**
 * The internal topic exchanges that the broker itself publishes to. Every virtual host has the one
 * for traces. The other two appear with their first binding, so that the topology does not depend
 * on one node's settings.
 */
public final class SystemExchanges {
  public static final String TRACE = "amq.rabbitmq.trace";
  public static final String EVENTS = "amq.rabbitmq.event";
  public static final String LOG = "amq.rabbitmq.log";

  private SystemExchanges() {}

  public static boolean appearsWhenBound(String name) {
    return name.equals(EVENTS) || name.equals(LOG);
  }
}
