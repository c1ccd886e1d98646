package dev.warren.tests.messaging;

import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.messaging.Headers.withPriority;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Delivery;
import dev.warren.tests.harness.QueueType;
import dev.warren.tests.harness.WarrenOnly;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PriorityTest extends MessagingTest {
  @Test
  void higherPrioritiesGoFirstUpToTheQueuesMaximum() throws Exception {
    assertOrdersByPriority(QueueType.CLASSIC);
  }

  @Test
  @WarrenOnly
  void aQuorumQueueTakesAMaximumToo() throws Exception {
    assertOrdersByPriority(QueueType.QUORUM);
  }

  @Test
  void aClassicQueueWithoutAMaximumIgnoresPriorities() throws Exception {
    String queue = queue();

    sendWithPriorities(queue, 1, 9, 5);

    assertThat(drain(channel, queue)).containsExactly("1", "9", "5");
  }

  @Test
  void aQuorumQueueServesTwoHighForOneNormal() throws Exception {
    String queue = queue(QueueType.QUORUM);

    sendWithPriorities(queue, 0, 4, 1, 5, 9, 6, 7);

    assertThat(drain(channel, queue)).containsExactly("5", "9", "0", "6", "7", "4", "1");
  }

  @Test
  void aRequeuedMessageKeepsItsPriority() throws Exception {
    String queue = queue(Map.of("x-max-priority", 5));
    sendWithPriorities(queue, 3);
    Delivery held = take(queue);
    sendWithPriorities(queue, 1, 5);

    requeue(held);

    assertThat(drain(channel, queue)).containsExactly("5", "3", "1");
  }

  @Test
  @WarrenOnly
  void aLengthLimitDropsTheLowestPriority() throws Exception {
    String queue = queue(Map.of("x-max-priority", 5, "x-max-length", 2));

    sendWithPriorities(queue, 5, 1, 3);

    assertThat(drain(channel, queue)).containsExactly("5", "3");
  }

  private void assertOrdersByPriority(QueueType type) throws Exception {
    String queue = queue(type, Map.of("x-max-priority", 5));
    send(channel, queue, "none");

    sendWithPriorities(queue, 1, 5, 0, 200, 3);

    assertThat(drain(channel, queue)).containsExactly("5", "200", "3", "1", "none", "0");
  }

  private void sendWithPriorities(String queue, int... priorities) throws Exception {
    for (int priority : priorities) {
      publish(channel, "", queue, withPriority(priority), Integer.toString(priority));
    }
  }
}
