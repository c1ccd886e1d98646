package dev.warren.tests.consuming;

import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Messages.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.Envelope;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.ChannelAction;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.QueueType;
import dev.warren.tests.harness.RawClient;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RedeliveryTest extends BrokerTest {
  @Test
  void requeuedMessagesTakeTheirOldPlaces() throws Exception {
    String queue = queue();
    send(channel, queue, "1", "2", "3");
    channel.basicGet(queue, false);
    channel.basicGet(queue, false);

    channel.basicReject(1, true);
    channel.basicReject(2, true);

    assertThat(drain(channel, queue)).containsExactly("1", "2", "3");
  }

  @ParameterizedTest
  @EnumSource
  void aConsumerGetsItsRequeuedMessageUnderANewTag(QueueType type) throws Exception {
    String queue = queue(type);
    Inbox inbox = Inbox.manualAck(channel, queue);
    send(channel, queue, "again");

    channel.basicNack(inbox.next().getEnvelope().getDeliveryTag(), false, true);

    assertThat(inbox.next().getEnvelope())
        .usingRecursiveComparison()
        .isEqualTo(new Envelope(2, true, "", queue));
  }

  @Test
  void aDroppedSocketPassesItsMessagesToAnotherConsumer() throws Exception {
    String queue = queue();
    send(channel, queue, "orphan");
    Inbox heir;
    try (var raw = RawClient.open(broker)) {
      raw.send(1, new AMQP.Basic.Consume.Builder().queue(queue).build());
      raw.expect(AMQP.Basic.ConsumeOk.class);
      raw.expect(AMQP.Basic.Deliver.class);
      heir = Inbox.autoAck(channel, queue);
    }

    Delivery delivery = heir.next();

    assertThat(text(delivery.getBody())).isEqualTo("orphan");
    assertThat(delivery.getEnvelope().isRedeliver()).isTrue();
  }

  @Test
  void autoAckedMessagesDoNotReturn() throws Exception {
    String queue = queue();
    send(channel, queue, "gone");

    try (Channel consuming = connection.createChannel()) {
      Inbox.autoAck(consuming, queue).next();
    }

    assertThat(drain(channel, queue)).isEmpty();
  }

  @Test
  void onlyAHeldTagCanBeSettled() throws Exception {
    String queue = queue();
    send(channel, queue, "held by another channel", "auto-acked");
    channel.basicGet(queue, false);

    for (ChannelAction action :
        List.<ChannelAction>of(
            ch -> ch.basicAck(1, false),
            ch -> ch.basicAck(1, true),
            ch -> ch.basicNack(1, false, true),
            ch -> ch.basicReject(1, true),
            ch -> ch.basicAck(ch.basicGet(queue, true).getEnvelope().getDeliveryTag(), false))) {
      assertChannelError(406, "PRECONDITION_FAILED - unknown delivery tag 1", action);
    }
    assertChannelError(
        406, "PRECONDITION_FAILED - unknown delivery tag 0", ch -> ch.basicAck(0, false));
  }

  @Test
  void recoverWithoutRequeueIsNotImplemented() throws Exception {
    assertConnectionError(540, "NOT_IMPLEMENTED - requeue=false", ch -> ch.basicRecover(false));
  }
}
