package dev.warren.tests.queues;

import static dev.warren.tests.harness.Messages.TRANSIENT;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Messages.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.ChannelAction;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.QueueType;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class QueueDeclareTest extends BrokerTest {
  @ParameterizedTest
  @EnumSource
  void redeclaringCountsReadyMessagesAndConsumers(QueueType type) throws Exception {
    String queue = queue(type);
    send(channel, queue, "held", "ready", "ready");
    channel.basicQos(1);
    Inbox.manualAck(channel, queue).next();

    AMQP.Queue.DeclareOk declared = type.declare(channel, queue);

    assertThat(declared.getQueue()).isEqualTo(queue);
    assertThat(declared.getMessageCount()).isEqualTo(2);
    assertThat(declared.getConsumerCount()).isEqualTo(1);
  }

  @Test
  void aTransientQueueOutlivesItsConnection() throws Exception {
    String queue = queueName();
    try (Connection declarer = connect()) {
      declarer.createChannel().queueDeclare(queue, false, false, false, null);
    }

    send(channel, queue, "kept");

    assertThat(drain(channel, queue)).containsExactly("kept");
  }

  @Test
  void anEmptyNameGetsAGeneratedOne() throws Exception {
    var names = List.of(channel.queueDeclare().getQueue(), channel.queueDeclare().getQueue());

    assertThat(names)
        .doesNotHaveDuplicates()
        .allMatch(name -> name.matches("amq\\.gen-[\\w-]{22}"));
    assertThat(channel.queueDeclarePassive(names.get(0)).getQueue()).isEqualTo(names.get(0));
  }

  @Test
  void lineBreaksAreStrippedFromNames() throws Exception {
    String queue = queueName();

    assertThat(QueueType.CLASSIC.declare(channel, queue + "\r\n").getQueue()).isEqualTo(queue);
  }

  @Test
  void theAmqPrefixIsReserved() throws Exception {
    assertChannelError(
        403,
        "ACCESS_REFUSED - queue name 'amq.mine' contains reserved prefix 'amq.*'",
        ch -> QueueType.CLASSIC.declare(ch, "amq.mine"));
    assertNoQueue("amq.mine");
  }

  @Test
  void aMissingQueueIsNotFound() throws Exception {
    String missing = uniqueName();

    for (ChannelAction action :
        List.<ChannelAction>of(
            ch -> ch.queueDeclarePassive(missing),
            ch -> ch.queuePurge(missing),
            ch -> ch.basicGet(missing, true),
            ch -> Inbox.autoAck(ch, missing))) {
      assertChannelError(404, "NOT_FOUND - no " + theQueue(missing), action);
    }
  }

  @Test
  void anEmptyNameMeansTheQueueLastDeclaredOnTheChannel() throws Exception {
    String exchange = exchange("direct");
    String earlier = queue();
    String last = queue();

    channel.queueBind("", exchange, "");
    publish(channel, exchange, last, TRANSIENT, "got", "purged");
    assertThat(text(channel.basicGet("", true).getBody())).isEqualTo("got");
    assertThat(channel.queuePurge("").getMessageCount()).isEqualTo(1);
    Inbox inbox = Inbox.autoAck(channel, "");
    send(channel, last, "consumed");
    assertThat(inbox.nextBodies(1)).containsExactly("consumed");
    channel.queueDelete("");

    assertNoQueue(last);
    assertThat(channel.messageCount(earlier)).isZero();
  }

  @Test
  void anEmptyNameNeedsADeclarationOnTheSameChannel() throws Exception {
    queue();

    for (ChannelAction action :
        List.<ChannelAction>of(
            ch -> ch.queueBind("", "amq.direct", ""),
            ch -> ch.queuePurge(""),
            ch -> ch.queueDelete(""),
            ch -> ch.basicGet("", true),
            ch -> Inbox.autoAck(ch, ""))) {
      assertChannelError(404, "NOT_FOUND - no previously declared queue", action);
    }
  }

  @Test
  void anUnknownTypeIsRefused() throws Exception {
    String name = uniqueName();

    assertChannelError(
        406,
        "PRECONDITION_FAILED - invalid arg 'x-queue-type' for "
            + theQueue(name)
            + ": \"unsupported queue type 'lifo'\"",
        ch -> ch.queueDeclare(name, true, false, false, Map.of("x-queue-type", "lifo")));
  }

  @ParameterizedTest
  @CsvSource({
    "false, false, false, non-durable",
    "true, true, false, exclusive-owner",
    "true, false, true, auto-delete"
  })
  void aQuorumQueueMustBeLasting(
      boolean durable, boolean exclusive, boolean autoDelete, String property) throws Exception {
    String name = uniqueName();

    assertChannelError(
        406,
        "PRECONDITION_FAILED - invalid property '" + property + "' for " + theQueue(name),
        ch ->
            ch.queueDeclare(
                name, durable, exclusive, autoDelete, Map.of("x-queue-type", "quorum")));
  }
}
