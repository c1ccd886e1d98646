package dev.warren.tests.exchanges;

import static dev.warren.tests.harness.Messages.TRANSIENT;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Messages.text;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.GetResponse;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.QueueType;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BindingTest extends BrokerTest {
  @Test
  void bindingTwiceMakesOneBinding() throws Exception {
    String exchange = exchange("direct");
    String queue = boundQueue(exchange, "key");
    channel.queueBind(queue, exchange, "key");

    publish(channel, exchange, "key", TRANSIENT, "bound");
    channel.queueUnbind(queue, exchange, "key");
    publish(channel, exchange, "key", TRANSIENT, "unbound");

    assertThat(drain(channel, queue)).containsExactly("bound");
  }

  @Test
  void argumentsTellBindingsApart() throws Exception {
    String exchange = exchange("direct");
    String queue = boundQueue(exchange, "key");
    channel.queueBind(queue, exchange, "key", Map.of("a", 1));

    channel.queueUnbind(queue, exchange, "key");
    publish(channel, exchange, "key", TRANSIENT, "still bound");

    assertThat(drain(channel, queue)).containsExactly("still bound");
  }

  @Test
  void bothEndsMustExist() throws Exception {
    String exchange = exchange("direct");
    String queue = queue();
    String missing = uniqueName();
    String noExchange = "NOT_FOUND - no " + theExchange(missing);

    assertChannelError(
        404, "NOT_FOUND - no " + theQueue(missing), ch -> ch.queueBind(missing, exchange, ""));
    assertChannelError(404, noExchange, ch -> ch.queueBind(queue, missing, ""));
    assertChannelError(404, noExchange, ch -> ch.exchangeBind(exchange, missing, ""));
    assertChannelError(404, noExchange, ch -> ch.exchangeBind(missing, exchange, ""));
  }

  @Test
  void unbindingWhatIsNotThereSucceeds() throws Exception {
    String exchange = exchange("direct");
    String queue = queue();

    channel.queueUnbind(queue, exchange, "never bound");
    channel.queueUnbind(uniqueName(), exchange, "");
    channel.queueUnbind(queue, uniqueName(), "");
    channel.exchangeUnbind(uniqueName(), uniqueName(), "");

    assertUndisturbed();
  }

  @Test
  void aDeletedQueuesBindingsDoNotPassToItsNamesake() throws Exception {
    String exchange = exchange("fanout");
    String queue = boundQueue(exchange, "");

    channel.queueDelete(queue);
    QueueType.CLASSIC.declare(channel, queue);
    publish(channel, exchange, "", TRANSIENT, "unbound");

    assertThat(drain(channel, queue)).isEmpty();
  }

  @Test
  void aMessageKeepsItsFirstExchangeAndKeyAcrossExchanges() throws Exception {
    String front = exchange("topic");
    String back = exchange("direct");
    channel.exchangeBind(back, front, "a.*");
    String queue = boundQueue(back, "a.b");

    publish(channel, front, "a.b", TRANSIENT, "through both");
    publish(channel, front, "a.c", TRANSIENT, "stopped by the second");
    channel.exchangeUnbind(back, front, "a.*");
    publish(channel, front, "a.b", TRANSIENT, "unbound");

    GetResponse got = channel.basicGet(queue, true);
    assertThat(text(got.getBody())).isEqualTo("through both");
    assertThat(got.getEnvelope().getExchange()).isEqualTo(front);
    assertThat(got.getEnvelope().getRoutingKey()).isEqualTo("a.b");
    assertThat(drain(channel, queue)).isEmpty();
  }

  @Test
  void cyclesAndSeveralPathsDeliverOnce() throws Exception {
    String first = exchange("fanout");
    String second = exchange("fanout");
    channel.exchangeBind(second, first, "");
    channel.exchangeBind(first, second, "");
    channel.exchangeBind(first, first, "");
    String queue = boundQueue(first, "");
    channel.queueBind(queue, second, "");

    publish(channel, first, "", TRANSIENT, "once");

    assertThat(drain(channel, queue)).containsExactly("once");
  }

  @Test
  void anInternalExchangeIsReachedOnlyThroughAnother() throws Exception {
    String front = exchange("fanout");
    String internal = exchangeName();
    channel.exchangeDeclare(internal, "fanout", false, false, true, null);
    channel.exchangeBind(internal, front, "");
    String queue = boundQueue(internal, "");

    assertChannelError(
        403,
        "ACCESS_REFUSED - cannot publish to internal " + theExchange(internal),
        ch -> ch.basicPublish(internal, "", null, bytes("direct")));
    publish(channel, front, "", TRANSIENT, "indirect");

    assertThat(drain(channel, queue)).containsExactly("indirect");
  }
}
