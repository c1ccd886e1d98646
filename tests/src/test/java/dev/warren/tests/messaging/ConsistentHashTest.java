package dev.warren.tests.messaging;

import static dev.warren.tests.harness.Messages.TRANSIENT;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Waiting.PATIENCE;
import static dev.warren.tests.messaging.Headers.withHeaders;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConsistentHashTest extends MessagingTest {
  private static final int KEYS = 300;

  @Test
  void keysSpreadByWeightAndStayWithTheirQueue() throws Exception {
    String exchange = exchange("x-consistent-hash");
    String light = boundQueue(exchange, "1");
    String heavy = boundQueue(exchange, "4");

    publishEveryKey(exchange);
    List<String> few = drain(channel, light);
    List<String> many = drain(channel, heavy);
    publishEveryKey(exchange);

    assertThat(few).hasSizeBetween(KEYS / 15, KEYS / 3).doesNotContainAnyElementsOf(many);
    assertThat(few.size() + many.size()).isEqualTo(KEYS);
    assertThat(drain(channel, light)).isEqualTo(few);
  }

  @ParameterizedTest
  @CsvSource({"hash-header, customer", "hash-property, message_id"})
  void aHeaderOrPropertyCanStandInForTheKey(String argument, String name) throws Exception {
    String exchange = exchangeName();
    channel.exchangeDeclare(exchange, "x-consistent-hash", false, false, Map.of(argument, name));
    List<String> queues = List.of(boundQueue(exchange, "1"), boundQueue(exchange, "1"));
    BasicProperties same = withHeaders(Map.of("customer", "c")).builder().messageId("m").build();

    for (int key = 0; key < 30; key++) {
      publish(channel, exchange, "key-" + key, same, "x");
    }

    assertThat(List.of(channel.messageCount(queues.get(0)), channel.messageCount(queues.get(1))))
        .containsExactlyInAnyOrder(0L, 30L);
  }

  @Test
  void aBindingKeyIsAPositiveWeight() throws Exception {
    String exchange = exchange("x-consistent-hash");
    String queue = queue();

    assertChannelError(
        406,
        "PRECONDITION_FAILED - The binding key must be greater than 0",
        ch -> ch.queueBind(queue, exchange, "0"));
  }

  private void publishEveryKey(String exchange) throws Exception {
    channel.confirmSelect();
    for (int key = 0; key < KEYS; key++) {
      channel.basicPublish(exchange, "key-" + key, TRANSIENT, bytes("key-" + key));
    }
    channel.waitForConfirmsOrDie(PATIENCE.toMillis());
  }
}
