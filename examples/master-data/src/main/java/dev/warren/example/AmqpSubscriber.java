package dev.warren.example;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;

/** Reads a queue or a stream with RabbitMQ's own client. */
final class AmqpSubscriber extends Subscriber {
  AmqpSubscriber(String name, Channel channel, String queue, Map<String, Object> arguments)
      throws IOException {
    super(name);
    channel.basicQos(100);
    channel.basicConsume(
        queue,
        false,
        arguments,
        (tag, delivery) -> {
          Map<String, Object> headers = delivery.getProperties().getHeaders();
          Object id = headers == null ? "" : headers.getOrDefault("id", "");
          receive(new Employee(id.toString(), new String(delivery.getBody(), UTF_8)));
          channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
        },
        tag -> System.err.println(name + " has lost its queue"));
  }
}
