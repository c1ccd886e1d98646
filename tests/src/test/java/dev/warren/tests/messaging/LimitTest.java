package dev.warren.tests.messaging;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Messages.text;
import static dev.warren.tests.harness.Waiting.PATIENCE;
import static dev.warren.tests.messaging.Headers.deathsOf;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Delivery;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.QueueType;
import dev.warren.tests.harness.WarrenOnly;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class LimitTest extends MessagingTest {
  @ParameterizedTest
  @EnumSource
  void aLengthLimitDeadLettersTheOldest(QueueType type) throws Exception {
    String dead = queue();
    String queue = queueDyingInto(dead, type, Map.of("x-max-length", 2));

    send(channel, queue, "1", "2", "3", "4");

    assertThat(drain(channel, queue)).containsExactly("3", "4");
    assertThat(deathsOf(take(dead)).get(0)).containsEntry("reason", "maxlen");
    assertThat(text(take(dead).getBody())).isEqualTo("2");
  }

  @ParameterizedTest
  @EnumSource
  void aByteLimitCountsBodies(QueueType type) throws Exception {
    String queue = queue(type, Map.of("x-max-length-bytes", 10));

    send(channel, queue, "aaaa", "bbbb", "cc", "dddd");

    assertThat(drain(channel, queue)).containsExactly("bbbb", "cc", "dddd");
  }

  @ParameterizedTest
  @EnumSource
  void unacknowledgedMessagesDoNotCount(QueueType type) throws Exception {
    String queue = queue(type, Map.of("x-max-length", 1));
    Inbox inbox = Inbox.manualAck(channel, queue);

    send(channel, queue, "1", "2", "3");

    assertThat(inbox.nextBodies(3)).containsExactly("1", "2", "3");
  }

  @Test
  void rejectPublishNacksUntilThereIsRoom() throws Exception {
    assertNacksTheThird(QueueType.CLASSIC, "x-max-length", 2);
    assertNacksTheThird(QueueType.CLASSIC, "x-max-length-bytes", 2);
  }

  /** RabbitMQ's quorum queues let some more in. */
  @Test
  @WarrenOnly
  void rejectPublishIsExactOnQuorumQueues() throws Exception {
    assertNacksTheThird(QueueType.QUORUM, "x-max-length", 2);
    assertNacksTheThird(QueueType.QUORUM, "x-max-length-bytes", 2);
  }

  @Test
  void rejectPublishDlxAlsoDeadLetters() throws Exception {
    assertDeadLettersTheNewest(QueueType.CLASSIC);
  }

  @Test
  @WarrenOnly
  void rejectPublishDlxWorksOnQuorumQueues() throws Exception {
    assertDeadLettersTheNewest(QueueType.QUORUM);
  }

  @Test
  void aFullQueueDoesNotKeepAMessageFromTheOthers() throws Exception {
    String exchange = exchange("fanout");
    channel.queueBind(
        queue(Map.of("x-max-length", 0, "x-overflow", "reject-publish")), exchange, "");
    String open = boundQueue(exchange, "");
    channel.confirmSelect();

    channel.basicPublish(exchange, "", PERSISTENT, bytes("x"));

    assertThat(channel.waitForConfirms(PATIENCE.toMillis())).isFalse();
    assertThat(text(take(open).getBody())).isEqualTo("x");
  }

  @ParameterizedTest
  @EnumSource
  @WarrenOnly
  void aMessageAboveTheQueuesSizeLimitIsNacked(QueueType type) throws Exception {
    String queue = queue(type, Map.of("x-max-message-size", 4));

    assertThat(offer(queue, "12345")).isFalse();
    assertThat(offer(queue, "1234")).isTrue();

    assertThat(drain(channel, queue)).containsExactly("1234");
  }

  @ParameterizedTest
  @CsvSource({"CLASSIC, 0, 2", "QUORUM, 10, 2", "CLASSIC, 1, 1"})
  @WarrenOnly
  void aQueueCapsItsConsumersPrefetch(QueueType type, int asked, int granted) throws Exception {
    String queue = queue(type, Map.of("x-max-prefetch", 2));
    send(channel, queue, "1", "2", "3", "4", "5");
    channel.basicQos(asked);

    Inbox inbox = Inbox.manualAck(channel, queue);
    assertThat(channel.messageCount(queue)).isEqualTo(5 - granted);

    ack(inbox.next());
    assertThat(channel.messageCount(queue)).isEqualTo(4 - granted);
  }

  private void assertNacksTheThird(QueueType type, String limit, int value) throws Exception {
    String queue = queue(type, Map.of(limit, value, "x-overflow", "reject-publish"));
    send(channel, queue, "1", "2");

    assertThat(offer(queue, "3")).isFalse();
    ack(take(queue));
    assertThat(offer(queue, "4")).isTrue();

    assertThat(drain(channel, queue)).containsExactly("2", "4");
  }

  private void assertDeadLettersTheNewest(QueueType type) throws Exception {
    String dead = queue();
    String queue =
        queueDyingInto(dead, type, Map.of("x-max-length", 1, "x-overflow", "reject-publish-dlx"));
    send(channel, queue, "kept");

    assertThat(offer(queue, "refused")).isFalse();

    Delivery letter = take(dead);
    assertThat(text(letter.getBody())).isEqualTo("refused");
    assertThat(deathsOf(letter).get(0)).containsEntry("reason", "maxlen");
    assertThat(drain(channel, queue)).containsExactly("kept");
  }
}
