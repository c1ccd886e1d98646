package dev.warren.tests.faults;

import static dev.warren.tests.harness.Waiting.eventually;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Broker;
import dev.warren.tests.harness.Inbox;
import java.io.IOException;
import java.time.Duration;

/** Acknowledges all that a queue delivers, and tells a checker of it. */
public final class CheckedConsumer extends Client {
  private final String queue;
  private final Checker checker;

  private CheckedConsumer(Broker broker, String queue, Checker checker) {
    super(broker);
    this.queue = queue;
    this.checker = checker;
  }

  public static CheckedConsumer start(Broker broker, String queue, Checker checker) {
    var consumer = new CheckedConsumer(broker, queue, checker);
    consumer.begin();
    return consumer;
  }

  /** Reads a queue that nobody has consumed from, where nothing may repeat. */
  public static void audit(Broker broker, String queue, Checker checker) throws Exception {
    try (Connection connection = broker.connect()) {
      Channel channel = connection.createChannel();
      long count = channel.messageCount(queue);
      Inbox inbox = Inbox.autoAck(channel, queue);
      for (long taken = 0; taken < count; taken++) {
        checker.delivered(inbox.next().getBody(), false);
      }
    }
  }

  @Override
  void use(Channel channel) throws IOException {
    channel.basicQos(100);
    channel.basicConsume(
        queue,
        (tag, delivery) -> {
          checker.delivered(delivery.getBody(), delivery.getEnvelope().isRedeliver());
          channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
        },
        tag -> {});
    eventually().forever().pollInterval(Duration.ofMillis(100)).until(() -> !goesOn(channel));
  }
}
