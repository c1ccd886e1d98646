package dev.warren.tests.connection;

import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Method;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.RawClient;
import dev.warren.tests.harness.RawFrame;
import dev.warren.tests.harness.Refusal;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ChannelTest extends BrokerTest {
  @Test
  void aReopenedNumberStartsAfresh() throws Exception {
    String queue = queue();
    send(channel, queue, "a", "b");

    for (int use = 0; use < 2; use++) {
      try (Channel last = connection.createChannel(RawClient.CHANNEL_MAX)) {
        assertThat(last.basicGet(queue, true).getEnvelope().getDeliveryTag()).isEqualTo(1);
      }
    }
  }

  @Test
  void aCloseNamesTheMethodAtFault() throws Exception {
    Refusal.provoke(channel, ch -> ch.basicGet(uniqueName(), true));

    var close = (AMQP.Channel.Close) channel.getCloseReason().getReason();
    assertThat(List.of(close.getClassId(), close.getMethodId())).containsExactly(60, 70);
  }

  @Test
  void aLongReplyTextIsCutToFit() throws Exception {
    String name = "n".repeat(255);
    String cut = ("NOT_FOUND - no queue '" + name).substring(0, 252) + "...";

    assertChannelError(404, cut, ch -> ch.queueDeclarePassive(name));
  }

  @Test
  void aFailedChannelIgnoresEverythingUntilCloseOk() throws Exception {
    String queue = queue();
    try (var raw = RawClient.open(broker)) {
      raw.send(1, new AMQP.Basic.Ack.Builder().deliveryTag(7).build());
      raw.expect(AMQP.Channel.Close.class);

      raw.beginPublish(1, queue);
      raw.send(RawFrame.header(1, 1), RawFrame.body(1, bytes("x")));
      raw.send(1, new AMQP.Queue.Delete.Builder().queue(queue).build());
      raw.send(1, new AMQP.Channel.CloseOk.Builder().build());
      raw.openChannel(1);
    }

    assertThat(drain(channel, queue)).isEmpty();
  }

  @Test
  void closesThatCrossAreBothAnswered() throws Exception {
    try (var raw = RawClient.open(broker)) {
      raw.send(1, new AMQP.Basic.Ack.Builder().deliveryTag(7).build());
      raw.expect(AMQP.Channel.Close.class);

      raw.send(1, new AMQP.Channel.Close.Builder().replyCode(200).replyText("bye").build());

      assertThat(raw.expect(Method.class)).isInstanceOf(AMQP.Channel.CloseOk.class);
      raw.send(1, new AMQP.Channel.CloseOk.Builder().build());
      raw.openChannel(1);
    }
  }

  @Test
  void flowOnIsAcknowledged() throws Exception {
    Method reply = channel.rpc(new AMQP.Channel.Flow.Builder().active(true).build()).getMethod();

    assertThat(((AMQP.Channel.FlowOk) reply).getActive()).isTrue();
  }

  static Stream<Arguments> misuse() {
    Method open = new AMQP.Channel.Open.Builder().build();
    Method qos = new AMQP.Basic.Qos.Builder().build();
    String onChannelZero = "CHANNEL_ERROR - unexpected method in connection state running";
    return Stream.of(
        arguments(1, open, 504, "CHANNEL_ERROR - second 'channel.open' seen"),
        arguments(5, qos, 504, "CHANNEL_ERROR - expected 'channel.open'"),
        arguments(0, open, 504, onChannelZero),
        arguments(0, qos, 504, onChannelZero),
        arguments(
            1,
            new AMQP.Basic.QosOk.Builder().build(),
            503,
            "COMMAND_INVALID - unimplemented method"),
        arguments(
            1,
            new AMQP.Connection.Close.Builder().build(),
            503,
            "COMMAND_INVALID - unimplemented method"),
        arguments(
            1,
            new AMQP.Channel.Flow.Builder().active(false).build(),
            540,
            "NOT_IMPLEMENTED - active=false"));
  }

  @ParameterizedTest
  @MethodSource("misuse")
  void misuseClosesTheConnection(int number, Method method, int code, String text)
      throws Exception {
    try (var raw = RawClient.open(broker)) {
      raw.send(number, method);

      assertThat(raw.readRefusal()).isEqualTo(Refusal.ofConnection(code, text));
    }
  }

  @Test
  void nowaitMethodsTakeEffectInOrderWithoutAReply() throws Exception {
    String front = exchangeName();
    String back = exchangeName();
    String queue = queueName();
    try (var raw = RawClient.open(broker)) {
      for (Method method :
          List.of(
              new AMQP.Exchange.Declare.Builder().exchange(front).type("fanout").nowait().build(),
              new AMQP.Exchange.Declare.Builder().exchange(back).type("fanout").nowait().build(),
              new AMQP.Exchange.Bind.Builder().source(front).destination(back).nowait().build(),
              new AMQP.Queue.Declare.Builder().queue(queue).durable().nowait().build(),
              new AMQP.Queue.Bind.Builder().queue(queue).exchange(back).nowait().build(),
              new AMQP.Queue.Purge.Builder().queue(queue).nowait().build(),
              new AMQP.Confirm.Select.Builder().nowait().build(),
              new AMQP.Basic.Consume.Builder().queue(queue).consumerTag("t").nowait().build(),
              new AMQP.Basic.Cancel.Builder().consumerTag("t").nowait().build(),
              new AMQP.Basic.Publish.Builder().exchange(front).build())) {
        raw.send(1, method);
      }
      raw.send(RawFrame.header(1, 1), RawFrame.body(1, bytes("x")));
      raw.expect(AMQP.Basic.Ack.class);
      assertThat(drain(channel, queue)).containsExactly("x");

      raw.send(
          1, new AMQP.Exchange.Unbind.Builder().source(front).destination(back).nowait().build());
      raw.send(1, new AMQP.Exchange.Delete.Builder().exchange(front).ifUnused().nowait().build());
      raw.send(1, new AMQP.Queue.Delete.Builder().queue(queue).nowait().build());
      raw.send(1, new AMQP.Basic.Qos.Builder().build());
      raw.expect(AMQP.Basic.QosOk.class);
    }

    assertNoExchange(front);
    assertNoQueue(queue);
  }
}
