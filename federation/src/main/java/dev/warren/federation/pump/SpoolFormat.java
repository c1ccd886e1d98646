package dev.warren.federation.pump;

import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.federation.endpoint.LinkMessage;
import dev.warren.queues.message.Address;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Converts a message to and from the form in which a link stores it in its spool queue. */
final class SpoolFormat {
  private static final String HEADER = "x-warren-held";

  /** Only the broker can publish under this name, so no client can slip a message into a link. */
  private static final Octets USER = Octets.of("amq.held");

  private static final List<String> ROUTING_HEADERS = List.of("CC", "BCC");

  private SpoolFormat() {}

  /**
   * Moves whatever would act on the message at this broker, such as its expiration, into a header.
   */
  static LinkMessage wrap(LinkMessage delivered, long mark, Address spool) {
    LinkMessage message = delivered.asArrived();
    BasicProperties own = message.properties().decode();
    FieldTable headers = message.properties().headers();
    FieldTable.Builder held =
        FieldTable.builder()
            .put("mark", mark)
            .put("exchange", message.address().exchange())
            .put("routing-key", new FieldValue.LongString(message.address().routingKey()))
            .put("redelivered", delivered.redelivered());
    if (own.deliveryMode() != null) {
      held.put("delivery-mode", own.deliveryMode());
    }
    put(held, "reply-to", own.replyTo());
    put(held, "expiration", own.expiration());
    put(held, "user-id", own.userId());
    for (String name : ROUTING_HEADERS) {
      FieldValue keys = headers.get(name);
      if (keys != null) {
        held.put(name, keys);
        headers = headers.without(name);
      }
    }
    headers = headers.with(HEADER, FieldValue.of(held.build()));
    message.setProperties(with(own, headers, 2, null, null, USER));
    message.setAddress(spool);
    return message;
  }

  /**
   * Restores the message and returns its mark, or {@link SourceQueue#UNMARKED} if no link stored
   * it.
   */
  static long unwrap(LinkMessage message) {
    BasicProperties own = message.properties().decode();
    FieldTable headers = message.properties().headers();
    if (!USER.equals(own.userId()) || !(headers.get(HEADER) instanceof FieldValue.Table table)) {
      return SourceQueue.UNMARKED;
    }
    FieldTable held = table.value();
    headers = headers.without(HEADER);
    for (String name : ROUTING_HEADERS) {
      FieldValue keys = held.get(name);
      headers = keys == null ? headers : headers.with(name, keys);
    }
    Long mode = held.number("delivery-mode");
    message.setProperties(
        with(
            own,
            headers.isEmpty() ? null : headers,
            mode == null ? null : Integer.valueOf(mode.intValue()),
            octets(held, "reply-to"),
            octets(held, "expiration"),
            octets(held, "user-id")));
    message.setAddress(
        new Address(
            Objects.requireNonNullElse(held.text("exchange"), ""),
            Objects.requireNonNullElse(octets(held, "routing-key"), Octets.EMPTY)));
    message.setRedelivered(
        message.redelivered() || FieldValue.of(true).equals(held.get("redelivered")));
    return Objects.requireNonNullElse(held.number("mark"), SourceQueue.UNMARKED);
  }

  private static void put(FieldTable.Builder table, String name, @Nullable Octets value) {
    if (value != null) {
      table.put(name, new FieldValue.LongString(value));
    }
  }

  private static @Nullable Octets octets(FieldTable table, String name) {
    return table.get(name) instanceof FieldValue.LongString text ? text.value() : null;
  }

  /** The same properties, with other values for those that a broker acts on. */
  static BasicProperties with(
      BasicProperties own,
      @Nullable FieldTable headers,
      @Nullable Integer deliveryMode,
      @Nullable Octets replyTo,
      @Nullable Octets expiration,
      @Nullable Octets userId) {
    return new BasicProperties(
        own.contentType(),
        own.contentEncoding(),
        headers,
        deliveryMode,
        own.priority(),
        own.correlationId(),
        replyTo,
        expiration,
        own.messageId(),
        own.timestamp(),
        own.type(),
        userId,
        own.appId(),
        own.clusterId());
  }
}
