package dev.warren.tests.messaging;

import static dev.warren.tests.harness.Messages.TRANSIENT;
import static dev.warren.tests.harness.Messages.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.QueueType;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DirectReplyTest extends MessagingTest {
  private static final String REPLY_TO = "amq.rabbitmq.reply-to";
  private static final BasicProperties REQUEST = TRANSIENT.builder().replyTo(REPLY_TO).build();

  @ParameterizedTest
  @EnumSource
  void eachClientGetsItsOwnReply(QueueType type) throws Exception {
    String requests = queue(type);
    Inbox first = ask(connect().createChannel(), requests, "first");
    Inbox second = ask(connect().createChannel(), requests, "second");

    for (int served = 0; served < 2; served++) {
      Delivery request = take(requests);
      channel.basicPublish("", request.getProperties().getReplyTo(), TRANSIENT, request.getBody());
    }

    assertThat(first.nextBodies(1)).containsExactly("first");
    assertThat(second.nextBodies(1)).containsExactly("second");
  }

  @Test
  void aServerCanTellWhetherTheClientIsStillThere() throws Exception {
    String requests = queue();
    Channel client = connect().createChannel();
    ask(client, requests, "x");
    String address = take(requests).getProperties().getReplyTo();
    assertThat(address).matches(REPLY_TO + "\\.g1h2[\\w+/]+=*\\.[\\w+/]{22}==");
    assertThat(channel.queueDeclarePassive(address).getConsumerCount()).isEqualTo(1);

    client.close();

    awaitNotFound(ch -> ch.queueDeclarePassive(address));
  }

  @Test
  void aChannelHasOneReplyConsumerWhichDoesNotAcknowledge() throws Exception {
    assertChannelError(
        406,
        "PRECONDITION_FAILED - reply consumer cannot acknowledge",
        ch -> Inbox.manualAck(ch, REPLY_TO));
    assertChannelError(
        406,
        "PRECONDITION_FAILED - reply consumer already set",
        ch -> {
          Inbox.autoAck(ch, REPLY_TO);
          Inbox.autoAck(ch, REPLY_TO);
        });
  }

  @Test
  void aRequestNeedsAReplyConsumer() throws Exception {
    assertChannelError(
        406,
        "PRECONDITION_FAILED - fast reply consumer does not exist",
        ch -> {
          ch.basicCancel(Inbox.autoAck(ch, REPLY_TO).tag());
          ch.basicPublish("", "any", REQUEST, bytes("x"));
        });
  }

  private static Inbox ask(Channel client, String queue, String question) throws IOException {
    Inbox replies = Inbox.autoAck(client, REPLY_TO);
    client.basicPublish("", queue, REQUEST, bytes(question));
    return replies;
  }
}
