package dev.warren.broker.session;

import dev.warren.broker.report.ConnectionInfo;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Routing;
import dev.warren.broker.topology.SystemExchanges;
import dev.warren.codec.AmqpException;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import io.netty.buffer.Unpooled;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Copies a session's publishes and deliveries to {@code amq.rabbitmq.trace}, in RabbitMQ's form.
 * Call it only while the virtual host's tracing is on.
 */
public final class Tracing {
  private static final int MAX_KEY_BYTES = 255;

  private final SessionContext session;
  private final int channel;

  public Tracing(SessionContext session, int channel) {
    this.session = session;
    this.channel = channel;
  }

  public void published(Address address, Content content, FieldTable notes, long[] queueIds) {
    trace(
        "publish." + address.exchange(),
        address,
        content,
        notes,
        session.shards.publishMs(),
        "routed_queues",
        () ->
            Notes.array(
                Arrays.stream(queueIds)
                    .mapToObj(session.services.topology()::queue)
                    .filter(
                        queue ->
                            queue != null
                                && queue.definition().role() != QueueDefinition.Role.HISTORY)
                    .map(Queue::name)
                    .toList()));
  }

  public void delivered(Queue queue, Message message, boolean redelivered) {
    trace(
        "deliver." + queue.name(),
        message.address(),
        message.content(),
        message.notes(),
        message.publishedMs(),
        "redelivered",
        () -> new FieldValue.Int32(redelivered ? 1 : 0));
  }

  private void trace(
      String key,
      Address address,
      Content content,
      FieldTable notes,
      long publishedMs,
      String detail,
      Supplier<FieldValue> value) {
    Exchange exchange = session.vhost.exchange(SystemExchanges.TRACE);
    // Tracing the delivery of a trace would never end.
    if (exchange == null
        || exchange.bindings().isEmpty()
        || address.exchange().equals(SystemExchanges.TRACE)) {
      return;
    }
    if (session.services.alarms().reason() != null) {
      session.services.drops().add(DropReason.OVERLOAD, 1);
      return;
    }
    ConnectionInfo connection = session.listener.info();
    FieldTable headers =
        FieldTable.builder()
            .put("exchange_name", address.exchange())
            .put(
                "routing_keys",
                Notes.array(Notes.routingKeys(address, content.properties(), notes)))
            .put("node", session.services.events().node())
            .put("vhost", session.vhost.name())
            .put("connection", connection == null ? "" : connection.name())
            .put("channel", new FieldValue.Int32(channel))
            .put("user", session.user())
            .put(detail, value.get())
            .build();
    Content copy =
        withProperties(headers, content.properties().decode())
            .body(content.body(), content.bodyOffset(), content.bodySize());
    byte[] bytes = key.getBytes(StandardCharsets.UTF_8);
    Octets cutKey =
        Octets.copyOf(Unpooled.wrappedBuffer(bytes), 0, Math.min(bytes.length, MAX_KEY_BYTES));
    Routing routing =
        Routing.local(List.of(exchange), session.vhost, List.of(key), copy.properties());
    session.publishIfRoom(
        routing.queues(), new Address(SystemExchanges.TRACE, cutKey), copy, publishedMs);
  }

  /** Leaves out a message's own headers if they are already nested as deep as a table can be. */
  private static Content withProperties(FieldTable headers, BasicProperties traced) {
    try {
      return new Content()
          .properties(
              BasicProperties.EMPTY.withHeaders(
                  headers.with("properties", FieldValue.of(table(traced)))));
    } catch (AmqpException tooDeep) {
      return withProperties(headers, traced.withHeaders(null));
    }
  }

  private static FieldTable table(BasicProperties traced) {
    FieldTable.Builder table = FieldTable.builder();
    put(table, "content_type", traced.contentType());
    put(table, "content_encoding", traced.contentEncoding());
    put(table, "headers", traced.headers());
    put(table, "delivery_mode", traced.deliveryMode());
    put(table, "priority", traced.priority());
    put(table, "correlation_id", traced.correlationId());
    put(table, "reply_to", traced.replyTo());
    put(table, "expiration", traced.expiration());
    put(table, "message_id", traced.messageId());
    put(table, "timestamp", traced.timestamp());
    put(table, "type", traced.type());
    put(table, "user_id", traced.userId());
    put(table, "app_id", traced.appId());
    put(table, "cluster_id", traced.clusterId());
    return table.build();
  }

  private static void put(FieldTable.Builder table, String name, @Nullable Object value) {
    if (value instanceof Octets text) {
      table.put(name, new FieldValue.LongString(text));
    } else if (value instanceof FieldTable fields) {
      table.put(name, fields);
    } else if (value instanceof Number number) {
      table.put(
          name,
          number.longValue() == number.intValue()
              ? new FieldValue.Int32(number.intValue())
              : FieldValue.of(number.longValue()));
    }
  }
}
