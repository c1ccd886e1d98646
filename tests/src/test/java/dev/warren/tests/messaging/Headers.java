package dev.warren.tests.messaging;

import static dev.warren.tests.harness.Messages.PERSISTENT;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.LongString;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Builds message properties, and reads headers as plain Java values. */
final class Headers {
  private Headers() {}

  static BasicProperties withHeaders(Map<String, Object> headers) {
    return PERSISTENT.builder().headers(headers).build();
  }

  static BasicProperties expiringIn(long millis) {
    return PERSISTENT.builder().expiration(Long.toString(millis)).build();
  }

  static BasicProperties withPriority(int priority) {
    return PERSISTENT.builder().priority(priority).build();
  }

  /** The headers, with strings at every depth as {@link String}. */
  static Map<String, Object> headersOf(Delivery delivery) {
    Map<String, Object> headers = delivery.getProperties().getHeaders();
    return headers == null ? Map.of() : plainTable(headers);
  }

  static List<Map<String, Object>> deathsOf(Delivery delivery) {
    List<?> deaths = (List<?>) headersOf(delivery).getOrDefault("x-death", List.of());
    return deaths.stream().map(death -> plainTable((Map<?, ?>) death)).toList();
  }

  private static Map<String, Object> plainTable(Map<?, ?> table) {
    var plain = new HashMap<String, Object>();
    table.forEach((name, value) -> plain.put(name.toString(), plain(value)));
    return plain;
  }

  private static Object plain(Object value) {
    if (value instanceof Map<?, ?> table) {
      return plainTable(table);
    } else if (value instanceof List<?> array) {
      return array.stream().map(Headers::plain).toList();
    }
    return value instanceof LongString ? value.toString() : value;
  }
}
