package dev.warren.tests.publishing;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.TRANSIENT;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.randomBytes;
import static dev.warren.tests.harness.Messages.text;
import static dev.warren.tests.harness.Waiting.PATIENCE;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Return;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.QueueType;
import dev.warren.tests.harness.RawClient;
import dev.warren.tests.harness.RawFrame;
import java.util.List;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ConfirmTest extends BrokerTest {
  @Test
  void everyPublishIsConfirmedOnceWhereverItGoes() throws Exception {
    String exchange = exchange("direct");
    String classic = boundQueue(exchange, "classic");
    String quorum = queue(QueueType.QUORUM);
    channel.queueBind(quorum, exchange, "quorum");
    channel.queueBind(quorum, exchange, "both");
    channel.queueBind(classic, exchange, "both");
    List<String> keys = List.of("classic", "quorum", "both", "nowhere");
    var open = new ConcurrentSkipListSet<>(LongStream.rangeClosed(1, 1000).boxed().toList());
    var faults = new CopyOnWriteArrayList<String>();
    channel.addConfirmListener(
        (tag, multiple) -> {
          if (!open.remove(tag)) {
            faults.add("second confirm of " + tag);
          }
          if (multiple) {
            open.headSet(tag).clear();
          }
        },
        (tag, multiple) -> faults.add("nack of " + tag));
    channel.confirmSelect();

    for (int number = 0; number < 1000; number++) {
      channel.basicPublish(
          exchange, keys.get(number % 4), number % 3 == 0 ? TRANSIENT : PERSISTENT, bytes("x"));
    }

    eventually(() -> assertThat(open).isEmpty());
    assertThat(channel.messageCount(classic)).isEqualTo(500);
    assertThat(channel.messageCount(quorum)).isEqualTo(500);
    assertThat(faults).isEmpty();
  }

  @Test
  void numberingStartsAtTheFirstSelect() throws Exception {
    String queue = queue();
    try (var raw = RawClient.open(broker)) {
      raw.beginPublish(1, queue);
      raw.send(RawFrame.header(1, 0));

      for (int expected = 1; expected <= 2; expected++) {
        raw.send(1, new AMQP.Confirm.Select.Builder().build());
        raw.expect(AMQP.Confirm.SelectOk.class);
        raw.beginPublish(1, queue);
        raw.send(RawFrame.header(1, 0));

        assertThat(raw.expect(AMQP.Basic.Ack.class).getDeliveryTag()).isEqualTo(expected);
      }
    }
  }

  @Test
  void aReturnComesBeforeItsConfirm() throws Exception {
    String exchange = exchange("direct");
    var returns = new CopyOnWriteArrayList<Return>();
    channel.addReturnListener(returns::add);
    channel.confirmSelect();
    byte[] body = randomBytes(300_000, 1);

    channel.basicPublish(exchange, "nowhere", true, PERSISTENT, body);
    channel.waitForConfirmsOrDie(PATIENCE.toMillis());

    assertThat(returns)
        .extracting(
            Return::getReplyCode,
            Return::getReplyText,
            Return::getExchange,
            Return::getRoutingKey,
            Return::getProperties)
        .containsExactly(tuple(312, "NO_ROUTE", exchange, "nowhere", PERSISTENT));
    assertThat(returns.get(0).getBody()).isEqualTo(body);
  }

  @Test
  void aReturnDoesNotOvertakeAConfirmThatIsDue() throws Exception {
    try (var raw = RawClient.open(broker)) {
      raw.send(1, new AMQP.Confirm.Select.Builder().build());
      raw.expect(AMQP.Confirm.SelectOk.class);
      var publish = new AMQP.Basic.Publish.Builder().routingKey(uniqueName());
      raw.send(
          RawFrame.method(1, publish.build()),
          RawFrame.header(1, 0),
          RawFrame.method(1, publish.mandatory().build()),
          RawFrame.header(1, 0));
      assertThat(raw.expect(AMQP.Basic.Ack.class).getDeliveryTag()).isEqualTo(1);
      raw.expect(AMQP.Basic.Return.class);
      raw.readFrame();
      assertThat(raw.expect(AMQP.Basic.Ack.class).getDeliveryTag()).isEqualTo(2);
    }
  }

  @Test
  void onlyUnroutableMandatoryMessagesAreReturned() throws Exception {
    String queue = queue();
    String deadEnd = exchange("fanout");
    channel.exchangeBind(exchange("fanout"), deadEnd, "");
    var returned = new CopyOnWriteArrayList<String>();
    channel.addReturnListener(message -> returned.add(text(message.getBody())));

    channel.basicPublish("", queue, true, null, bytes("routed"));
    channel.basicPublish("", uniqueName(), false, null, bytes("not mandatory"));
    channel.basicPublish("", uniqueName(), true, null, bytes("no such queue"));
    channel.basicPublish(deadEnd, "", true, null, bytes("dead end"));

    eventually(() -> assertThat(returned).containsExactly("no such queue", "dead end"));
  }
}
