package dev.warren.broker.topology;

import static dev.warren.broker.topology.Refusals.precondition;

import dev.warren.broker.policy.QueueArguments;
import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.ReplyCode;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueType;
import dev.warren.routing.ExchangeType;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Checks that the declaration of a queue or exchange is valid, and equivalent to any that exists.
 */
public final class Declarations {
  private static final String DELAYED_TYPE_ARGUMENT = "x-delayed-type";

  private Declarations() {}

  /** The type that routes its messages, which for a delayed exchange is in its arguments. */
  public static ExchangeType routingType(ExchangeDefinition exchange) {
    if (exchange.delays()) {
      String name = exchange.arguments().text(DELAYED_TYPE_ARGUMENT);
      ExchangeType type = name == null ? null : ExchangeType.named(name);
      if (type == null) {
        throw precondition("Invalid argument, 'x-delayed-type' must be an existing exchange type");
      } else if (type == ExchangeType.RECENT_HISTORY) {
        throw precondition(
            "a delayed exchange keeps no history: bind an x-recent-history exchange to it");
      }
      return type;
    }
    ExchangeType type = ExchangeType.named(exchange.type());
    if (type == null) {
      String fault = exchange.type().isEmpty() ? "invalid" : "unknown";
      throw precondition(fault + " exchange type '" + exchange.type() + "'");
    }
    return type;
  }

  public static void checkNew(ExchangeDefinition exchange) {
    QueueArguments.checkExchangeName(exchange.arguments(), Exchange.ALTERNATE, exchange.describe());
    routingType(exchange).<BindingTarget>newRouter(exchange.arguments());
    FieldValue length = exchange.arguments().get(ExchangeDefinition.HISTORY_LENGTH);
    if (exchange.keepsHistory()
        && length != null
        && Objects.requireNonNullElse(length.asLong(), 0L) < 1) {
      throw precondition(
          "Invalid argument %s, '%s' must be a positive integer"
              .formatted(plain(length), ExchangeDefinition.HISTORY_LENGTH));
    }
  }

  public static void checkNew(QueueDefinition queue) {
    QueueArguments.check(queue.arguments(), queue.type(), queue.describe());
    if (queue.type() != QueueType.CLASSIC) {
      forbid(queue.autoDelete(), "auto-delete", queue);
      forbid(queue.owner() != null, "exclusive-owner", queue);
      forbid(!queue.durable(), "non-durable", queue);
    }
  }

  private static void forbid(boolean present, String property, QueueDefinition queue) {
    if (present) {
      throw precondition("invalid property '" + property + "' for " + queue.describe());
    }
  }

  /**
   * Returns the type that a declaration asks for. The default applies only if the queue could have
   * it.
   *
   * @param plain whether it is durable, shared, not auto-delete and named by its declarer
   */
  public static QueueType typeOf(FieldTable arguments, boolean plain, QueueType fallback) {
    QueueType named = QueueType.named(Objects.toString(arguments.text("x-queue-type"), ""));
    return named != null ? named : plain ? fallback : QueueType.CLASSIC;
  }

  public static void checkEquivalent(ExchangeDefinition received, ExchangeDefinition current) {
    String resource = current.describe();
    compare("type", resource, received.type(), current.type());
    compare("durable", resource, received.durable(), current.durable());
    compare("auto_delete", resource, received.autoDelete(), current.autoDelete());
    compare("internal", resource, received.internal(), current.internal());
    compareArgument(Exchange.ALTERNATE, resource, received.arguments(), current.arguments());
    if (current.delays()) {
      compareArgument(DELAYED_TYPE_ARGUMENT, resource, received.arguments(), current.arguments());
    }
  }

  public static void checkEquivalent(QueueDefinition received, QueueDefinition current) {
    if (!Objects.equals(received.owner(), current.owner())) {
      throw locked(current);
    }
    String resource = current.describe();
    if (current.owner() == null) {
      compare("durable", resource, received.durable(), current.durable());
    }
    compare("auto_delete", resource, received.autoDelete(), current.autoDelete());
    for (String key : QueueArguments.COMPARED) {
      compareArgument(key, resource, received.arguments(), current.arguments());
    }
    compare("x-queue-type", resource, received.type().wireName(), current.type().wireName());
  }

  public static AmqpException locked(QueueDefinition queue) {
    return new AmqpException(
        ReplyCode.RESOURCE_LOCKED,
        "cannot obtain exclusive access to locked "
            + queue.describe()
            + ". It could be originally declared on another connection or the exclusive property"
            + " value does not match that of the original declaration.");
  }

  private static void compare(String key, String resource, Object received, Object current) {
    if (!received.equals(current)) {
      throw inequivalent(key, resource, "'" + received + "'", "'" + current + "'");
    }
  }

  private static void compareArgument(
      String key, String resource, FieldTable receivedTable, FieldTable currentTable) {
    FieldValue received = receivedTable.get(key);
    FieldValue current = currentTable.get(key);
    if (received != null && current != null && sameKind(received, current)) {
      compare(key, resource, plain(received), plain(current));
    } else if (received != null || current != null) {
      throw inequivalent(key, resource, typed(received), typed(current));
    }
  }

  private static boolean sameKind(FieldValue a, FieldValue b) {
    return a.typeName().equals(b.typeName()) || (a.asLong() != null && b.asLong() != null);
  }

  private static String typed(@Nullable FieldValue value) {
    return value == null
        ? "none"
        : "the value '" + plain(value) + "' of type '" + value.typeName() + "'";
  }

  private static Object plain(FieldValue value) {
    if (value instanceof FieldValue.Bool flag) {
      return flag.value();
    }
    Long number = value.asLong();
    String text = value.asText();
    return number != null ? number : text != null ? text : value;
  }

  private static AmqpException inequivalent(
      String key, String resource, String received, String current) {
    return precondition(
        "inequivalent arg '%s' for %s: received %s but current is %s"
            .formatted(key, resource, received, current));
  }
}
