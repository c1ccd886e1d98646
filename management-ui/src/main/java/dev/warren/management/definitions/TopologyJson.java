package dev.warren.management.definitions;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Fields;
import dev.warren.broker.json.TableJson;
import dev.warren.broker.policy.QueueArguments;
import dev.warren.broker.topology.Binding;
import dev.warren.broker.topology.Declarations;
import dev.warren.broker.topology.ExchangeDefinition;
import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueType;

/**
 * Reads and writes the JSON of exchanges, queues and bindings. What AMQP would refuse too is
 * refused in the same words, by an {@link dev.warren.codec.AmqpException}.
 */
public final class TopologyJson {
  private static final String ARGUMENTS = "arguments";

  private TopologyJson() {}

  static ExchangeDefinition readExchange(String vhost, String name, Fields entry) {
    var exchange =
        new ExchangeDefinition(
            vhost,
            checkName(name),
            entry.text("type"),
            entry.flag("durable", true),
            entry.flag("auto_delete", false),
            entry.flag("internal", false),
            entry.object(ARGUMENTS).toTable());
    Declarations.checkNew(exchange);
    return exchange;
  }

  /**
   * Reads a queue, which is on no shard yet.
   *
   * @param defaultType for an entry that names no type
   */
  static QueueDefinition readQueue(String vhost, String name, Fields entry, QueueType defaultType) {
    boolean durable = entry.flag("durable", true);
    boolean autoDelete = entry.flag("auto_delete", false);
    FieldTable arguments = entry.object(ARGUMENTS).toTable();
    // As rabbitmqctl writes it. RabbitMQ reads no such field, so files have other words there too.
    String type = entry.text("type", "").replaceFirst("^rabbit_(.*)_queue$", "$1");
    if (QueueType.named(type) != null && arguments.get("x-queue-type") == null) {
      arguments = arguments.with("x-queue-type", FieldValue.of(type));
    }
    var queue =
        new QueueDefinition(
            QueueDefinition.newId(),
            vhost,
            checkName(name),
            QueueDefinition.Role.ORDINARY,
            Declarations.typeOf(arguments, durable && !autoDelete, defaultType),
            durable,
            autoDelete,
            null,
            arguments,
            "");
    try {
      Declarations.checkNew(queue);
    } catch (AmqpException refusal) {
      // A wrong value is an error. What is wrong only for this type of queue is not.
      QueueArguments.check(arguments, QueueType.CLASSIC, queue.describe());
      throw new PassedOver(refusal.detail());
    }
    return queue;
  }

  public static Binding readBinding(
      String vhost, String source, String destination, boolean toQueue, Fields entry) {
    String key = entry.shortText("routing_key", "");
    if (source.isEmpty() || (destination.isEmpty() && !toQueue)) {
      throw new DefinitionException("the default exchange cannot be bound");
    }
    return new Binding(
        vhost,
        Fields.checkName("source", source),
        Fields.checkName("destination", destination),
        toQueue,
        key,
        entry.object(ARGUMENTS).toTable());
  }

  /** AMQP drops line breaks from names, so no client could reach such an object. */
  private static String checkName(String name) {
    if (name.contains("\n") || name.contains("\r")) {
      throw Fields.mustBe("name", "on one line");
    }
    return Fields.checkName("name", name);
  }

  public static ObjectNode write(ExchangeDefinition exchange) {
    return named(exchange.name(), exchange.vhost(), exchange.durable(), exchange.autoDelete())
        .put("type", exchange.type())
        .put("internal", exchange.internal())
        .set(ARGUMENTS, TableJson.write(exchange.arguments()));
  }

  /** Always names the type, since the importing broker may have another default. */
  public static ObjectNode write(QueueDefinition queue) {
    return named(queue.name(), queue.vhost(), queue.durable(), queue.autoDelete())
        .set(
            ARGUMENTS,
            TableJson.write(queue.arguments()).put("x-queue-type", queue.type().wireName()));
  }

  public static ObjectNode write(Binding binding) {
    return TableJson.NODES
        .objectNode()
        .put("source", binding.source())
        .put("vhost", binding.vhost())
        .put("destination", binding.destination())
        .put("destination_type", binding.toQueue() ? "queue" : "exchange")
        .put("routing_key", binding.key())
        .set(ARGUMENTS, TableJson.write(binding.arguments()));
  }

  private static ObjectNode named(String name, String vhost, boolean durable, boolean autoDelete) {
    return TableJson.NODES
        .objectNode()
        .put("name", name)
        .put("vhost", vhost)
        .put("durable", durable)
        .put("auto_delete", autoDelete);
  }
}
