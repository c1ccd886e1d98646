package dev.warren.tests.exchanges;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.TRANSIENT;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Messages.randomBytes;
import static dev.warren.tests.harness.Waiting.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Return;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.WarrenOnly;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** RabbitMQ needs a plugin for it. */
@WarrenOnly
class RecentHistoryTest extends BrokerTest {
  private static final String TYPE = "x-recent-history";
  private static final String LENGTH = "x-recent-history-length";

  private String keeping(int length) throws IOException {
    String name = exchangeName();
    channel.exchangeDeclare(name, TYPE, true, false, Map.of(LENGTH, length));
    return name;
  }

  @Test
  void aNewBindingGetsTheLastMessagesOnceAndThenTheNewOnes() throws Exception {
    String exchange = keeping(2);
    publish(channel, exchange, "k", PERSISTENT, "1", "2", "3");
    publish(
        channel,
        exchange,
        "k",
        PERSISTENT.builder().headers(Map.of("x-recent-history-no-store", true)).build(),
        "not kept");
    String queue = boundQueue(exchange, "");
    channel.queueBind(queue, exchange, "");
    publish(channel, exchange, "k", PERSISTENT, "4");
    assertThat(drain(channel, queue)).containsExactly("2", "3", "4");
    assertThat(drain(channel, boundQueue(exchange, ""))).containsExactly("3", "4");
  }

  @Test
  void aBoundExchangeRoutesALongHistoryByItsKeys() throws Exception {
    String exchange = keeping(1_000);
    String[] bodies = IntStream.range(0, 300).mapToObj(Integer::toString).toArray(String[]::new);
    publish(channel, exchange, "other", TRANSIENT, "x");
    publish(channel, exchange, "wanted", TRANSIENT, bodies);
    String direct = exchange("direct");
    String queue = boundQueue(direct, "wanted");
    channel.exchangeBind(direct, exchange, "");
    assertThat(drain(channel, queue)).containsExactly(bodies);
  }

  @Test
  void aLargeMessageThatOnlyTheHistoryTakesIsReturnedAndKept() throws Exception {
    String exchange = exchange(TYPE);
    var returns = new CopyOnWriteArrayList<Return>();
    channel.addReturnListener(returns::add);
    channel.confirmSelect();
    byte[] body = randomBytes(700_000, 1);
    channel.basicPublish(exchange, "k", true, PERSISTENT, body);
    channel.waitForConfirmsOrDie(PATIENCE.toMillis());
    assertThat(returns).hasSize(1);
    assertThat(channel.basicGet(boundQueue(exchange, ""), true).getBody()).isEqualTo(body);
  }

  @Test
  void theLengthMustBePositive() throws Exception {
    assertChannelError(
        406,
        "PRECONDITION_FAILED - Invalid argument 0, 'x-recent-history-length' must be a positive integer",
        ch -> ch.exchangeDeclare(uniqueName(), TYPE, true, false, Map.of(LENGTH, 0)));
  }
}
