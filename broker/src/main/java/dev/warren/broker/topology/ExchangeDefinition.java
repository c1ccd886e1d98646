package dev.warren.broker.topology;

import dev.warren.codec.FieldTable;
import dev.warren.codec.record.Tag;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueType;
import dev.warren.routing.ExchangeType;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An exchange as it was declared. */
@Tag("ExchangeDefinition")
public record ExchangeDefinition(
    @Tag("vhost") String vhost,
    @Tag("name") String name,
    @Tag("type") String type,
    @Tag("durable") boolean durable,
    @Tag("autoDelete") boolean autoDelete,
    @Tag("internal") boolean internal,
    @Tag("arguments") FieldTable arguments) {
  public static final String DELAYED_TYPE = "x-delayed-message";

  static final String HISTORY_LENGTH = "x-recent-history-length";
  private static final long DEFAULT_HISTORY_LENGTH = 20;

  boolean keepsHistory() {
    return type.equals(ExchangeType.RECENT_HISTORY.wireName());
  }

  /** Returns a queue for its delayed or recent messages, or null if it keeps none. */
  @Nullable QueueDefinition newHiddenQueue() {
    if (delays()) {
      return QueueDefinition.builtIn(vhost, name, QueueDefinition.Role.DELAY, durable, null);
    } else if (!keepsHistory()) {
      return null;
    }
    long length =
        Objects.requireNonNullElse(arguments.number(HISTORY_LENGTH), DEFAULT_HISTORY_LENGTH);
    return new QueueDefinition(
        QueueDefinition.newId(),
        vhost,
        name,
        QueueDefinition.Role.HISTORY,
        QueueType.CLASSIC,
        durable,
        false,
        null,
        FieldTable.builder().put("x-max-length", length).build(),
        "");
  }

  public boolean delays() {
    return type.equals(DELAYED_TYPE);
  }

  /** Names the exchange as error texts do. */
  public String describe() {
    return Refusals.exchange(vhost, name);
  }
}
