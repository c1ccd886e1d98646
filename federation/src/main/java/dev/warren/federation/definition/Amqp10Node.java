package dev.warren.federation.definition;

import dev.warren.broker.json.Fields;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the address of a shovel's AMQP 1.0 end stands for: a queue, or an exchange with a key. An
 * address that is not in RabbitMQ's form counts as a queue of that very name.
 */
record Amqp10Node(
    String address, @Nullable String queue, @Nullable String exchange, @Nullable String key) {
  private static final Pattern QUEUE = Pattern.compile("/queues/([^/]+)");
  private static final Pattern EXCHANGE = Pattern.compile("/exchanges/([^/]+)(?:/([^/]*))?");

  /** Reads the address of one side, {@code src-} or {@code dest-}. */
  static Amqp10Node read(Fields value, String side) {
    String field = side + "address";
    String address = value.text(field);
    Matcher queue = QUEUE.matcher(address);
    Matcher exchange = EXCHANGE.matcher(address);
    if (queue.matches()) {
      return new Amqp10Node(address, name(field, queue.group(1)), null, null);
    } else if (!exchange.matches()) {
      return new Amqp10Node(address, Fields.checkName(field, address), null, null);
    } else if (side.equals("src-")) {
      throw Fields.mustBe(field, "a queue's address: bind one to the exchange");
    }
    String key = Objects.requireNonNullElse(exchange.group(2), "");
    return new Amqp10Node(
        address, null, name(field, exchange.group(1)), key.isEmpty() ? "" : name(field, key));
  }

  private static String name(String field, String encoded) {
    return Fields.checkName(
        field,
        PercentEncoding.decode(
            encoded, "a % in '" + field + "' must be followed by two hexadecimal digits"));
  }

  /** Reads the URIs of the same side. */
  List<BrokerUri> uris(Fields value, String side) {
    List<BrokerUri> uris =
        BrokerUri.readAll(value, side + "uri").stream()
            .map(uri -> uri.overAmqp10(address))
            .toList();
    if (address.equals(queue)
        && address.startsWith("/")
        && uris.stream().anyMatch(BrokerUri::isLocal)) {
      throw Fields.mustBe(
          side + "address", "/queues/NAME or /exchanges/NAME/KEY for a URI without a host");
    }
    return uris;
  }
}
