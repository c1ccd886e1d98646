package dev.warren.launcher.settings;

import dev.warren.broker.events.EventOptions;
import dev.warren.broker.node.Interceptors;
import java.util.Optional;
import java.util.logging.Level;

/**
 * The settings for what a node tells of itself and its messages over AMQP.
 *
 * @param logLevel the lowest level that goes to the log exchange
 */
public record EventKeys(
    EventOptions events, Level logLevel, boolean logAsJson, Interceptors interceptors) {
  private static final String AMQP_1 = "amqp_1_0";

  static EventKeys from(Conf conf, String defaultVhost) {
    Optional<String> vhost = conf.get("event_exchange.vhost", ValueType.NAME);
    Optional<String> protocol =
        conf.get("event_exchange.protocol", ValueType.oneOf("amqp_0_9_1", AMQP_1));
    boolean logs = conf.get("log.exchange", ValueType.BOOLEAN).orElse(false);
    return new EventKeys(
        new EventOptions(
            vhost.orElse(defaultVhost),
            vhost.isPresent() || protocol.isPresent(),
            protocol.equals(Optional.of(AMQP_1)),
            logs ? defaultVhost : null),
        conf.get("log.exchange.level", Settings.LOG_LEVEL).orElse(Level.INFO),
        Settings.isJson(conf, "log.exchange.formatter"),
        new Interceptors(
            incoming(conf, "set_header_timestamp"),
            incoming(conf, "set_header_routing_node"),
            conf.get("message_interceptors.outgoing.timestamp.enabled", ValueType.BOOLEAN)
                .orElse(false)));
  }

  /** As in RabbitMQ, either value of the key turns its interceptor on. */
  private static Interceptors.Mode incoming(Conf conf, String name) {
    return conf.get("message_interceptors.incoming." + name + ".overwrite", ValueType.BOOLEAN)
        .map(overwrite -> overwrite ? Interceptors.Mode.OVERWRITE : Interceptors.Mode.IF_ABSENT)
        .orElse(Interceptors.Mode.OFF);
  }
}
