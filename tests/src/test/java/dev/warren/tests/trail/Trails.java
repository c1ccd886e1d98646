package dev.warren.tests.trail;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.MessageProperties;
import dev.warren.tests.harness.Api;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the tests of the trail ask of a site. */
final class Trails {
  private Trails() {}

  /** Declares the topic exchange "md" and the fanout "dlx", and returns a channel with confirms. */
  static Channel open(Connection connection) throws IOException {
    Channel channel = connection.createChannel();
    channel.confirmSelect();
    channel.exchangeDeclare("md", "topic", true);
    channel.exchangeDeclare("dlx", "fanout", true);
    return channel;
  }

  static void turnOn(Api api) {
    api.put(
        "/api/policies/%2F/trail",
        "{\"pattern\":\"^md\",\"apply-to\":\"exchanges\",\"definition\":{\"trail-header\":\"id\"}}");
  }

  static void subscribe(Channel channel, String queue, String key, Map<String, Object> arguments)
      throws IOException {
    channel.queueDeclare(queue, true, false, false, arguments);
    channel.queueBind(queue, "md", key);
  }

  static void publish(Channel channel, String routingKey, Object id) throws Exception {
    var properties =
        MessageProperties.PERSISTENT_BASIC
            .builder()
            .headers(Map.of("id", id))
            .messageId("m-" + id)
            .build();
    channel.basicPublish("md", routingKey, properties, "salary".getBytes(StandardCharsets.UTF_8));
    channel.waitForConfirms();
  }

  /** Waits for a message, and returns its delivery tag. */
  static long take(Channel channel, String queue) {
    return eventually()
        .until(() -> channel.basicGet(queue, false), Objects::nonNull)
        .getEnvelope()
        .getDeliveryTag();
  }

  static JsonNode trail(Api api, String key) {
    return api.read("/api/trail/%2F?key=" + Api.encode(key));
  }

  /** Waits until a key's deliveries are these, each as "site queue [consumer] state [reason]". */
  static void expect(Api api, String key, String... deliveries) {
    eventually(
        () ->
            assertThat(
                    trail(api, key)
                        .path("items")
                        .valueStream()
                        .flatMap(item -> item.path("deliveries").valueStream())
                        .map(Trails::describe))
                .containsExactlyInAnyOrder(deliveries));
  }

  private static String describe(JsonNode delivery) {
    return Stream.of("site", "queue", "consumer", "state", "reason")
        .filter(delivery::hasNonNull)
        .map(field -> delivery.path(field).asText())
        .collect(Collectors.joining(" "));
  }

  static Api user(Api api, String name, String read) {
    api.put("/api/users/" + name, "{\"password\":\"%s\",\"tags\":\"management\"}".formatted(name));
    api.put(
        "/api/permissions/%2F/" + name,
        "{\"configure\":\"\",\"write\":\"^md$\",\"read\":\"%s\"}".formatted(read));
    return api.as(name, name);
  }
}
