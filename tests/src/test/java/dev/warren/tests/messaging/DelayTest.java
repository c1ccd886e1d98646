package dev.warren.tests.messaging;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.messaging.Headers.headersOf;
import static dev.warren.tests.messaging.Headers.withHeaders;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Delivery;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.QueueType;
import dev.warren.tests.harness.WarrenOnly;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** RabbitMQ needs a plugin from elsewhere for the delayed exchange, and has no backoff. */
@WarrenOnly
class DelayTest extends MessagingTest {
  @ParameterizedTest
  @EnumSource
  void messagesArriveInTheOrderOfTheirDelaysAndNotEarly(QueueType type) throws Exception {
    String exchange = delayedExchange(exchangeName());
    String queue = queue(type);
    channel.queueBind(queue, exchange, "a.*");
    Inbox inbox = Inbox.autoAck(channel, queue);
    long sentMs = System.currentTimeMillis();

    channel.basicPublish(exchange, "a.b", delayedBy(HOUR_MS), bytes("much later"));
    channel.basicPublish(exchange, "a.b", PERSISTENT, bytes("now"));
    channel.basicPublish(exchange, "other", delayedBy(1), bytes("unbound"));
    channel.basicPublish(exchange, "a.b", delayedBy("20"), bytes("soon"));
    channel.basicPublish(exchange, "a.b", delayedBy(500), bytes("later"));

    assertThat(inbox.nextBodies(2)).containsExactly("now", "soon");
    Delivery later = inbox.next();
    assertThat(System.currentTimeMillis() - sentMs).isGreaterThanOrEqualTo(500);
    assertThat(headersOf(later)).isEqualTo(Map.of("x-delay", -500L));
    assertThat(later.getEnvelope().getExchange()).isEqualTo(exchange);
    assertThat(inbox.unread()).isEmpty();
  }

  @Test
  void aMessagesTtlStartsAfterItsDelay() throws Exception {
    String exchange = delayedExchange(exchangeName());
    Inbox inbox = Inbox.autoAck(channel, boundQueue(exchange, "#"));

    publish(channel, exchange, "", delayedBy(100).builder().expiration("10").build(), "x");

    assertThat(inbox.nextBodies(1)).containsExactly("x");
  }

  @Test
  void aQueueMayDeadLetterIntoADelayedExchangeOfItsOwnName() throws Exception {
    String name = queueName();
    String exchange = delayedExchange(name);
    String dead = boundQueue(exchange, "#");
    declare(
        name, QueueType.CLASSIC, Map.of("x-dead-letter-exchange", exchange, "x-message-ttl", 0));

    publish(channel, "", name, delayedBy(10), "x");

    assertThat(headersOf(take(dead))).containsEntry("x-delay", -10L);
    channel.exchangeDelete(exchange);
  }

  @Test
  void aDelayedExchangeNeedsAType() throws Exception {
    assertChannelError(
        406,
        "PRECONDITION_FAILED - Invalid argument, 'x-delayed-type' must be an existing exchange type",
        ch -> ch.exchangeDeclare(uniqueName(), "x-delayed-message"));
  }

  @ParameterizedTest
  @EnumSource
  void aBackoffDoublesWithEachFailure(QueueType type) throws Exception {
    String queue = queue(type, Map.of("x-retry-backoff", 40));
    Inbox inbox = Inbox.manualAck(channel, queue);
    send(channel, queue, "x");
    Delivery delivery = inbox.next();

    for (long backoffMs : List.of(40L, 80L, 160L)) {
      long failedMs = System.currentTimeMillis();
      requeue(delivery);
      delivery = inbox.next();
      assertThat(System.currentTimeMillis() - failedMs).isGreaterThanOrEqualTo(backoffMs);
    }

    assertThat(headersOf(delivery)).containsEntry("x-delivery-count", 3L);
  }

  @Test
  void aBackoffStopsAtItsMaximum() throws Exception {
    String queue = queue(Map.of("x-retry-backoff", HOUR_MS, "x-retry-backoff-max", 10));
    send(channel, queue, "x");

    requeue(take(queue));

    assertThat(take(queue).getEnvelope().isRedeliver()).isTrue();
  }

  @ParameterizedTest
  @EnumSource
  void otherMessagesPassOneThatBacksOff(QueueType type) throws Exception {
    String queue = queue(type, Map.of("x-retry-backoff", HOUR_MS));
    send(channel, queue, "failing", "next");

    requeue(take(queue));

    assertThat(drain(channel, queue)).containsExactly("next");
    assertThat(channel.queuePurge(queue).getMessageCount()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({
    "all, true, true",
    "failed, false, true",
    "returned, true, false",
    "disabled, false, false"
  })
  void aDelayedRetryTellsANackFromARejection(String type, boolean nackWaits, boolean rejectionWaits)
      throws Exception {
    String queue =
        queue(
            QueueType.QUORUM, Map.of("x-delayed-retry-type", type, "x-delayed-retry-min", HOUR_MS));
    send(channel, queue, "nacked", "rejected");
    long nacked = take(queue).getEnvelope().getDeliveryTag();
    channel.basicReject(take(queue).getEnvelope().getDeliveryTag(), true);
    channel.basicNack(nacked, false, true);
    List<String> ready = drain(channel, queue);
    assertThat(ready.contains("nacked")).isEqualTo(!nackWaits);
    assertThat(ready.contains("rejected")).isEqualTo(!rejectionWaits);
  }

  @Test
  void underADelayedRetryOnlyRejectionsCountAsFailures() throws Exception {
    String queue =
        queue(
            Map.of("x-delayed-retry-type", "all", "x-delayed-retry-min", 1, "x-delivery-limit", 1));
    send(channel, queue, "x");
    for (int i = 0; i < 3; i++) {
      channel.basicNack(take(queue).getEnvelope().getDeliveryTag(), false, true);
    }
    channel.basicReject(take(queue).getEnvelope().getDeliveryTag(), true);
    assertThat(headersOf(take(queue))).containsEntry("x-delivery-count", 1L);
  }

  private String delayedExchange(String name) throws IOException {
    channel.exchangeDeclare(
        name, "x-delayed-message", true, false, Map.of("x-delayed-type", "topic"));
    return name;
  }

  private static BasicProperties delayedBy(Object millis) {
    return withHeaders(Map.of("x-delay", millis));
  }
}
