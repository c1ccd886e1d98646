package dev.warren.broker.node;

import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.PropertiesView;
import dev.warren.queues.message.Message;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The headers that a node adds to messages, as RabbitMQ's {@code message_interceptors} do.
 *
 * @param arrival sets the timestamp and {@code timestamp_in_ms} of each publish
 * @param routingNode sets its {@code x-routed-by}
 * @param departure whether each delivery gets {@code x-opt-rabbitmq-sent-time}
 */
public record Interceptors(Mode arrival, Mode routingNode, boolean departure) {
  public static final Interceptors NONE = new Interceptors(Mode.OFF, Mode.OFF, false);
  private static final String ARRIVED = "timestamp_in_ms";
  private static final String ROUTED_BY = "x-routed-by";

  public enum Mode {
    OFF,
    IF_ABSENT,
    OVERWRITE;

    boolean replaces(@Nullable Object given) {
      return this == OVERWRITE || (this == IF_ABSENT && given == null);
    }
  }

  public boolean changesPublishes() {
    return arrival != Mode.OFF || routingNode != Mode.OFF;
  }

  public BasicProperties incoming(PropertiesView given, long nowMs, String node) {
    BasicProperties properties = given.decode();
    FieldTable headers = Objects.requireNonNullElse(properties.headers(), FieldTable.EMPTY);
    if (arrival.replaces(headers.get(ARRIVED))) {
      headers = headers.with(ARRIVED, FieldValue.of(nowMs));
    }
    if (routingNode.replaces(headers.get(ROUTED_BY))) {
      headers = headers.with(ROUTED_BY, FieldValue.of(node));
    }
    properties = properties.withHeaders(headers);
    return arrival.replaces(properties.timestamp())
        ? properties.withTimestamp(nowMs / 1000)
        : properties;
  }

  public static Message outgoing(Message message, long nowMs) {
    return message.withHeader("x-opt-rabbitmq-sent-time", FieldValue.of(nowMs));
  }
}
