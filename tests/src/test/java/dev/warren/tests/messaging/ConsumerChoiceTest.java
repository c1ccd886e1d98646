package dev.warren.tests.messaging;

import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Messages.send;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.QueueType;
import dev.warren.tests.harness.Refusal;
import dev.warren.tests.harness.WarrenOnly;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ConsumerChoiceTest extends MessagingTest {
  private static final Map<String, Object> SINGLE_ACTIVE = Map.of("x-single-active-consumer", true);

  @Test
  void anExclusiveConsumerHasTheQueueToItself() throws Exception {
    assertExclusive(queue());
  }

  @Test
  @WarrenOnly
  void evenAQuorumQueue() throws Exception {
    assertExclusive(queue(QueueType.QUORUM));
  }

  @ParameterizedTest
  @EnumSource
  void theNextSingleActiveConsumerTakesOverInOrder(QueueType type) throws Exception {
    String queue = queue(type, SINGLE_ACTIVE);
    Channel leaving = connection.createChannel();
    leaving.basicQos(2);
    Inbox first = Inbox.manualAck(leaving, queue);
    Inbox second = Inbox.manualAck(channel, queue);
    Inbox third = Inbox.manualAck(channel, queue);
    send(channel, queue, "1", "2", "3", "4");
    assertThat(first.nextBodies(2)).containsExactly("1", "2");
    awaitReady(channel, queue, 2);

    leaving.close();

    assertThat(second.nextBodies(4)).containsExactly("1", "2", "3", "4");
    assertThat(third.unread()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aCancelledActiveConsumerHandsOver(QueueType type) throws Exception {
    String queue = queue(type, SINGLE_ACTIVE);
    Inbox first = Inbox.autoAck(channel, queue);
    Inbox second = Inbox.autoAck(channel, queue);
    send(channel, queue, "1");
    assertThat(first.nextBodies(1)).containsExactly("1");

    channel.basicCancel(first.tag());
    send(channel, queue, "2");

    assertThat(second.nextBodies(1)).containsExactly("2");
  }

  @Test
  void aHigherPriorityBecomesActiveOnceTheOldConsumerHasSettled() throws Exception {
    String queue = queue(QueueType.QUORUM, SINGLE_ACTIVE);
    Inbox low = consume(queue, 0);
    send(channel, queue, "1");
    Delivery held = low.next();
    Inbox high = consume(queue, 5);
    send(channel, queue, "2");
    awaitReady(channel, queue, 1);

    ack(held);

    assertThat(high.nextBodies(1)).containsExactly("2");
  }

  @ParameterizedTest
  @EnumSource
  void aLowerPriorityGetsOnlyWhatTheHigherHasNoRoomFor(QueueType type) throws Exception {
    String queue = queue(type);
    Inbox low = consume(queue, -1);
    channel.basicQos(2);
    Inbox high = consume(queue, 1);

    send(channel, queue, "1", "2", "3", "4");

    assertThat(high.nextBodies(2)).containsExactly("1", "2");
    assertThat(low.nextBodies(2)).containsExactly("3", "4");
  }

  /** RabbitMQ does the same, but looks only once a minute. */
  @ParameterizedTest
  @EnumSource
  @WarrenOnly
  void aConsumerThatHoldsAMessageTooLongLosesItsChannel(QueueType type) throws Exception {
    String queue = queue(type, Map.of("x-consumer-timeout", 100));
    Channel slow = connection.createChannel(7);
    Inbox.manualAck(slow, queue);

    send(channel, queue, "x");

    Refusal refusal = Refusal.await(slow);
    assertThat(refusal.code()).isEqualTo(406);
    assertThat(refusal.text())
        .startsWith(
            "PRECONDITION_FAILED - delivery acknowledgement on channel 7 timed out. Timeout value used: 100 ms.");
    assertThat(take(queue).getEnvelope().isRedeliver()).isTrue();
  }

  private void assertExclusive(String queue) throws Exception {
    String inUse = "ACCESS_REFUSED - " + theQueue(queue) + " in exclusive use";
    String tag = channel.basicConsume(queue, true, "", false, true, Map.of(), new Inbox(channel));
    assertChannelError(403, inUse, ch -> Inbox.autoAck(ch, queue));

    channel.basicCancel(tag);
    Inbox.autoAck(channel, queue);
    assertChannelError(
        403, inUse, ch -> ch.basicConsume(queue, true, "", false, true, Map.of(), new Inbox(ch)));
  }

  private Inbox consume(String queue, int priority) throws IOException {
    var inbox = new Inbox(channel);
    channel.basicConsume(queue, false, Map.of("x-priority", priority), inbox);
    return inbox;
  }

  @Test
  @WarrenOnly
  void aSingleActiveConsumerThatCancelsHandsOverOnceItHasSettled() throws Exception {
    String queue = queue(Map.of("x-single-active-consumer", true));
    send(channel, queue, "1", "2");
    channel.basicQos(1);
    Inbox first = Inbox.manualAck(channel, queue);
    Delivery held = first.next();
    Inbox second = Inbox.autoAck(connection.createChannel(), queue);

    channel.basicCancel(first.tag());
    assertThat(channel.messageCount(queue)).isEqualTo(1);
    requeue(held);

    assertThat(second.nextBodies(2)).containsExactly("1", "2");
  }
}
