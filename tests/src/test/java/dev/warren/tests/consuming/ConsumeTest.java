package dev.warren.tests.consuming;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.TRANSIENT;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Messages.text;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.Method;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.QueueType;
import dev.warren.tests.harness.RawClient;
import dev.warren.tests.harness.Refusal;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ConsumeTest extends BrokerTest {
  @ParameterizedTest
  @EnumSource
  void deliversTheBacklogAndThenNewMessagesInOrder(QueueType type) throws Exception {
    String queue = queue(type);
    String[] bodies = IntStream.range(0, 2000).mapToObj(Integer::toString).toArray(String[]::new);
    send(channel, queue, Arrays.copyOfRange(bodies, 0, 1000));

    Inbox inbox = Inbox.autoAck(connect().createChannel(), queue);
    send(channel, queue, Arrays.copyOfRange(bodies, 1000, 2000));

    assertThat(inbox.nextBodies(2000)).containsExactly(bodies);
  }

  @Test
  void aDeliverySaysWhereItCameFrom() throws Exception {
    String exchange = exchange("fanout");
    Inbox inbox = Inbox.manualAck(channel, boundQueue(exchange, ""));

    publish(channel, exchange, "key", TRANSIENT, "body");

    assertThat(inbox.next().getEnvelope())
        .usingRecursiveComparison()
        .isEqualTo(new Envelope(1, false, exchange, "key"));
  }

  @ParameterizedTest
  @EnumSource
  void getCountsWhatIsLeft(QueueType type) throws Exception {
    String queue = queue(type);
    send(channel, queue, "a", "b");

    GetResponse first = channel.basicGet(queue, false);

    assertThat(text(first.getBody())).isEqualTo("a");
    assertThat(first.getMessageCount()).isEqualTo(1);
    assertThat(first.getEnvelope())
        .usingRecursiveComparison()
        .isEqualTo(new Envelope(1, false, "", queue));
    assertThat(channel.basicGet(queue, false).getMessageCount()).isZero();
    assertThat(channel.basicGet(queue, false)).isNull();
  }

  @Test
  void aGetSeesTheChannelsOwnUnconfirmedPublish() throws Exception {
    String queue = queue();

    channel.basicPublish("", queue, PERSISTENT, bytes("just sent"));

    assertThat(drain(channel, queue)).containsExactly("just sent");
  }

  @Test
  void deliveryTagsCountUpAcrossQueuesGetsAndConsumers() throws Exception {
    String first = queue();
    String second = queue();
    send(channel, first, "a", "b");
    send(channel, second, "c");

    assertThat(channel.basicGet(first, true).getEnvelope().getDeliveryTag()).isEqualTo(1);
    assertThat(Inbox.autoAck(channel, second).next().getEnvelope().getDeliveryTag()).isEqualTo(2);
    assertThat(channel.basicGet(first, false).getEnvelope().getDeliveryTag()).isEqualTo(3);
  }

  @ParameterizedTest
  @EnumSource
  void consumersTakeTurns(QueueType type) throws Exception {
    String queue = queue(type);
    Inbox first = Inbox.manualAck(channel, queue);
    Inbox second = Inbox.manualAck(connect().createChannel(), queue);

    send(channel, queue, "1", "2", "3", "4", "5", "6");

    assertThat(List.of(first.nextBodies(3), second.nextBodies(3)))
        .containsExactlyInAnyOrder(List.of("1", "3", "5"), List.of("2", "4", "6"));
  }

  @Test
  void anEmptyTagGetsAGeneratedOne() throws Exception {
    String queue = queue();

    var tags = List.of(Inbox.autoAck(channel, queue).tag(), Inbox.autoAck(channel, queue).tag());

    assertThat(tags).doesNotHaveDuplicates().allMatch(tag -> tag.matches("amq\\.ctag-[\\w-]{22}"));
  }

  @Test
  void aTagInUseOnTheChannelClosesTheConnection() throws Exception {
    try (var raw = RawClient.open(broker)) {
      raw.send(1, new AMQP.Basic.Consume.Builder().queue(queue()).consumerTag("mine").build());
      raw.expect(AMQP.Basic.ConsumeOk.class);

      raw.send(1, new AMQP.Basic.Consume.Builder().queue(queue()).consumerTag("mine").build());

      assertThat(raw.readRefusal())
          .isEqualTo(
              Refusal.ofConnection(530, "NOT_ALLOWED - attempt to reuse consumer tag 'mine'"));
    }
  }

  @Test
  void aTagIsFreeOnOtherChannelsAndAfterCancel() throws Exception {
    String queue = queue();
    Channel other = connection.createChannel();

    channel.basicConsume(queue, true, "mine", new Inbox(channel));
    other.basicConsume(queue, true, "mine", new Inbox(other));
    channel.basicCancel("mine");
    channel.basicConsume(queue, true, "mine", new Inbox(channel));

    assertThat(channel.consumerCount(queue)).isEqualTo(2);
  }

  @Test
  void cancelStopsDeliveriesAndLeavesHeldOnesToBeSettled() throws Exception {
    String queue = queue();
    Channel consuming = connection.createChannel();
    Inbox inbox = Inbox.manualAck(consuming, queue);
    send(channel, queue, "held");
    long held = inbox.next().getEnvelope().getDeliveryTag();

    consuming.basicCancel(inbox.tag());
    send(channel, queue, "later");
    assertThat(drain(channel, queue)).containsExactly("later");
    consuming.basicAck(held, false);
    consuming.close();

    assertThat(drain(channel, queue)).isEmpty();
  }

  @Test
  void cancellingAnUnknownTagSucceeds() throws Exception {
    try (var raw = RawClient.open(broker)) {
      raw.send(1, new AMQP.Basic.Cancel.Builder().consumerTag("nobody").build());

      assertThat(raw.expect(AMQP.Basic.CancelOk.class).getConsumerTag()).isEqualTo("nobody");
    }
  }

  @ParameterizedTest
  @EnumSource
  void deletingTheQueueCancelsItsConsumers(QueueType type) throws Exception {
    String queue = queue(type);
    Inbox inbox = Inbox.manualAck(channel, queue);
    send(channel, queue, "held");
    long held = inbox.next().getEnvelope().getDeliveryTag();

    connect().createChannel().queueDelete(queue);

    eventually().until(inbox::wasCancelledByBroker);
    channel.basicAck(held, false);
    assertUndisturbed();
  }

  @Test
  void aClientWithoutTheCapabilityIsNotSentACancel() throws Exception {
    String queue = queue();
    Inbox capable = Inbox.autoAck(channel, queue);
    try (var raw = RawClient.open(broker)) {
      raw.send(1, new AMQP.Basic.Consume.Builder().queue(queue).build());
      raw.expect(AMQP.Basic.ConsumeOk.class);

      channel.queueDelete(queue);
      eventually().until(capable::wasCancelledByBroker);
      raw.send(1, new AMQP.Basic.Qos.Builder().build());

      assertThat(raw.expect(Method.class)).isInstanceOf(AMQP.Basic.QosOk.class);
    }
  }
}
