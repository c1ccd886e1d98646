package dev.warren.tests.queues;

import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.send;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.QueueType;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class QueueDeleteTest extends BrokerTest {
  @ParameterizedTest
  @EnumSource
  void purgeSparesUnackedMessages(QueueType type) throws Exception {
    String queue = queue(type);
    send(channel, queue, "held", "purged", "purged");
    long held = channel.basicGet(queue, false).getEnvelope().getDeliveryTag();

    assertThat(channel.queuePurge(queue).getMessageCount()).isEqualTo(2);
    channel.basicReject(held, true);

    awaitReady(channel, queue, 1);
    assertThat(drain(channel, queue)).containsExactly("held");
  }

  @ParameterizedTest
  @EnumSource
  void deleteCountsReadyMessagesAndLeavesNoneToANamesake(QueueType type) throws Exception {
    String queue = queue(type);
    send(channel, queue, "held", "ready", "ready");
    Channel holder = connection.createChannel();
    holder.basicGet(queue, false);

    assertThat(channel.queueDelete(queue).getMessageCount()).isEqualTo(2);
    assertNoQueue(queue);
    type.declare(channel, queue);
    holder.close();

    assertThat(drain(channel, queue)).isEmpty();
  }

  @Test
  void deletingAMissingQueueSucceeds() throws Exception {
    assertThat(channel.queueDelete(uniqueName()).getMessageCount()).isZero();
  }

  @Test
  void ifEmptySparesAQueueWithMessages() throws Exception {
    String queue = queue();
    send(channel, queue, "kept");

    assertChannelError(
        406,
        "PRECONDITION_FAILED - " + theQueue(queue) + " not empty",
        ch -> ch.queueDelete(queue, false, true));
    assertThat(drain(channel, queue)).containsExactly("kept");
    channel.queueDelete(queue, false, true);

    assertNoQueue(queue);
  }

  @Test
  void ifUnusedSparesAQueueWithConsumers() throws Exception {
    String queue = queue();
    Inbox inbox = Inbox.autoAck(channel, queue);

    assertChannelError(
        406,
        "PRECONDITION_FAILED - " + theQueue(queue) + " in use",
        ch -> ch.queueDelete(queue, true, false));
    channel.basicCancel(inbox.tag());
    channel.queueDelete(queue, true, false);

    assertNoQueue(queue);
  }

  @Test
  void autoDeleteFollowsTheLastCancel() throws Exception {
    String queue = autoDeleteQueue();
    Inbox first = Inbox.autoAck(channel, queue);
    Inbox second = Inbox.autoAck(channel, queue);

    channel.basicCancel(first.tag());
    assertThat(channel.consumerCount(queue)).isEqualTo(1);
    channel.basicCancel(second.tag());

    awaitNotFound(ch -> ch.queueDeclarePassive(queue));
  }

  @Test
  void autoDeleteFollowsTheConsumersChannel() throws Exception {
    String queue = autoDeleteQueue();

    try (Channel consuming = connection.createChannel()) {
      Inbox.autoAck(consuming, queue);
    }

    awaitNotFound(ch -> ch.queueDeclarePassive(queue));
  }

  @Test
  void autoDeleteWaitsForAFirstConsumer() throws Exception {
    String queue = autoDeleteQueue();
    send(channel, queue, "got", "kept");

    try (Channel getting = connection.createChannel()) {
      getting.basicGet(queue, true);
    }

    assertThat(drain(channel, queue)).containsExactly("kept");
  }

  private String autoDeleteQueue() throws IOException {
    return channel.queueDeclare(queueName(), true, false, true, null).getQueue();
  }
}
