package dev.warren.tests.messaging;

import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.send;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.QueueType;
import dev.warren.tests.harness.WarrenOnly;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What only some versions or queue types of RabbitMQ take. */
class VersionArgumentsTest extends MessagingTest {
  private static final Map<String, Object> CLASSIC_ONLY =
      Map.of("x-queue-mode", "lazy", "x-queue-master-locator", "min-masters", "x-queue-version", 1);
  private static final Map<String, Object> QUORUM_ONLY =
      Map.of(
          "x-delivery-limit",
          -1,
          "x-queue-leader-locator",
          "balanced",
          "x-quorum-initial-group-size",
          3,
          "x-dead-letter-strategy",
          "at-least-once",
          "x-max-in-memory-length",
          10);

  @Test
  void eachTypeTakesItsOwn() throws Exception {
    assertCarriesMessages(queue(QueueType.CLASSIC, CLASSIC_ONLY));
    assertCarriesMessages(queue(QueueType.QUORUM, QUORUM_ONLY));
  }

  @Test
  @WarrenOnly
  void andThoseOfTheOther() throws Exception {
    assertCarriesMessages(queue(QueueType.CLASSIC, QUORUM_ONLY));
    assertCarriesMessages(queue(QueueType.QUORUM, CLASSIC_ONLY));
  }

  @Test
  void aTransientQueueMayBeShared() throws Exception {
    assertCarriesMessages(
        connect()
            .createChannel()
            .queueDeclare(queueName(), false, false, false, Map.of())
            .getQueue());
  }

  private void assertCarriesMessages(String queue) throws Exception {
    send(channel, queue, "1", "2");
    assertThat(drain(channel, queue)).containsExactly("1", "2");
  }
}
