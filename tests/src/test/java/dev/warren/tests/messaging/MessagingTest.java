package dev.warren.tests.messaging;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Waiting.PATIENCE;
import static dev.warren.tests.harness.Waiting.eventually;

import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.GetResponse;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.QueueType;
import java.io.IOException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;

/** A test whose queues have a type and arguments. */
abstract class MessagingTest extends BrokerTest {
  static final long HOUR_MS = 3_600_000;

  final String queue(QueueType type, Map<String, Object> arguments) throws IOException {
    return declare(queueName(), type, arguments);
  }

  final String declare(String name, QueueType type, Map<String, Object> arguments)
      throws IOException {
    var all = new HashMap<>(arguments);
    all.put("x-queue-type", type.name().toLowerCase(Locale.ROOT));
    return channel.queueDeclare(name, true, false, false, all).getQueue();
  }

  /** Declares a queue whose dead letters go straight to another. */
  final String queueDyingInto(String target, QueueType type, Map<String, Object> arguments)
      throws IOException {
    return queue(type, dyingInto(target, arguments));
  }

  static Map<String, Object> dyingInto(String target, Map<String, Object> arguments) {
    var all = new HashMap<>(arguments);
    all.put("x-dead-letter-exchange", "");
    all.put("x-dead-letter-routing-key", target);
    return all;
  }

  /** Waits for a message and takes it, leaving it unacknowledged on {@link #channel}. */
  final Delivery take(String queue) {
    GetResponse got = eventually().until(() -> channel.basicGet(queue, false), Objects::nonNull);
    return new Delivery(got.getEnvelope(), got.getProps(), got.getBody());
  }

  final void reject(Delivery delivery) throws IOException {
    channel.basicReject(delivery.getEnvelope().getDeliveryTag(), false);
  }

  final void requeue(Delivery delivery) throws IOException {
    channel.basicReject(delivery.getEnvelope().getDeliveryTag(), true);
  }

  final void ack(Delivery delivery) throws IOException {
    channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
  }

  /** Publishes one message, and returns whether it was confirmed and not nacked. */
  final boolean offer(String queue, String body) throws Exception {
    channel.confirmSelect();
    channel.basicPublish("", queue, PERSISTENT, bytes(body));
    return channel.waitForConfirms(PATIENCE.toMillis());
  }
}
