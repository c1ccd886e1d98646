package dev.warren.tests.harness;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.LongString;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Receives what the broker publishes to one of its own exchanges. */
public final class Subscriber {
  /** A message with its headers as plain values: all text is a {@code String}. */
  public record Heard(String key, Map<String, Object> headers, Delivery delivery) {}

  private final Inbox inbox;

  public Subscriber(Connection connection, String exchange, String... keys) throws IOException {
    Channel channel = connection.createChannel();
    String queue = channel.queueDeclare().getQueue();
    inbox = Inbox.autoAck(channel, queue);
    for (String key : keys) {
      channel.queueBind(queue, exchange, key);
    }
  }

  public Heard next() throws InterruptedException {
    Delivery delivery = inbox.next();
    return new Heard(
        delivery.getEnvelope().getRoutingKey(),
        plain(delivery.getProperties().getHeaders()),
        delivery);
  }

  /** Passes over other messages, and returns the headers of the next one with this key. */
  public Map<String, Object> await(String key) throws InterruptedException {
    Heard heard = next();
    while (!heard.key.equals(key)) {
      heard = next();
    }
    return heard.headers;
  }

  /** Returns the keys of the next messages, up to the first with this key. */
  public List<String> keysUpTo(String last) throws InterruptedException {
    List<String> keys = new ArrayList<>();
    while (!keys.contains(last)) {
      keys.add(next().key);
    }
    return keys;
  }

  private static Map<String, Object> plain(Map<?, ?> table) {
    Map<String, Object> plain = new HashMap<>();
    table.forEach((name, value) -> plain.put(name.toString(), plainValue(value)));
    return plain;
  }

  private static Object plainValue(Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(Subscriber::plainValue).toList();
    } else if (value instanceof Map<?, ?> table) {
      return plain(table);
    }
    return value instanceof LongString ? value.toString() : value;
  }
}
