package dev.warren.tests.messaging;

import static dev.warren.tests.harness.Messages.TRANSIENT;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Messages.text;
import static dev.warren.tests.harness.Waiting.eventually;
import static dev.warren.tests.messaging.Headers.expiringIn;
import static dev.warren.tests.messaging.Headers.headersOf;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Delivery;
import dev.warren.tests.harness.QueueType;
import dev.warren.tests.harness.WarrenOnly;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@WarrenOnly
class ParkingTest extends MessagingTest {
  private static final String PARKED = "amq.parked";

  @ParameterizedTest
  @EnumSource
  void aDeadLetterWhoseExchangeIsMissing(QueueType type) throws Exception {
    String queue = queue(type, Map.of("x-dead-letter-exchange", uniqueName()));
    publish(channel, "", queue, expiringIn(HOUR_MS), "x");

    reject(take(queue));

    Delivery parked = takeParkedFrom(queue);
    assertThat(headersOf(parked))
        .containsEntry("x-parked-reason", "no_route")
        .containsEntry("x-last-death-reason", "rejected");
    assertThat(parked.getEnvelope().getRoutingKey()).isEqualTo(queue);
    assertThat(parked.getProperties().getExpiration()).isNull();
    assertThat(text(parked.getBody())).isEqualTo("x");
  }

  @ParameterizedTest
  @EnumSource
  void aMessagePastItsDeliveryLimitWithNowhereToGo(QueueType type) throws Exception {
    String queue = queue(type, Map.of("x-delivery-limit", 0));
    send(channel, queue, "x");

    requeue(take(queue));

    assertThat(headersOf(takeParkedFrom(queue)))
        .containsEntry("x-parked-reason", "no_dead_letter_exchange")
        .containsEntry("x-last-death-reason", "delivery_limit");
  }

  @ParameterizedTest
  @EnumSource
  void aDeadLetterThatWouldCircle(QueueType type) throws Exception {
    String first = queueName();
    String second = queueDyingInto(first, type, Map.of("x-message-ttl", 1));
    declare(first, type, dyingInto(second, Map.of("x-message-ttl", 1)));

    send(channel, first, "x");

    assertThat(headersOf(takeParkedFrom(second))).containsEntry("x-parked-reason", "cycle");
  }

  @ParameterizedTest
  @EnumSource
  void aDeadLetterThatAFullQueueRefuses(QueueType type) throws Exception {
    String full = queue(type, Map.of("x-max-length", 0, "x-overflow", "reject-publish"));
    String queue = queueDyingInto(full, type, Map.of());
    send(channel, queue, "x");

    reject(take(queue));

    assertThat(headersOf(takeParkedFrom(queue))).containsEntry("x-parked-reason", "refused");
  }

  @Test
  void aDeadLetterForANameThatNoExchangeCanHave() throws Exception {
    String queue = queue(Map.of("x-dead-letter-exchange", "x".repeat(256), "x-message-ttl", 0));

    send(channel, queue, "x");

    assertThat(headersOf(takeParkedFrom(queue))).containsEntry("x-parked-reason", "no_route");
  }

  @Test
  void alsoWhenAnotherQueueTakesIt() throws Exception {
    String exchange = exchange("fanout");
    String open = boundQueue(exchange, "");
    channel.queueBind(
        queue(Map.of("x-max-length", 0, "x-overflow", "reject-publish")), exchange, "");
    String queue = queue(Map.of("x-dead-letter-exchange", exchange));
    send(channel, queue, "x");

    reject(take(queue));

    assertThat(text(take(open).getBody())).isEqualTo("x");
    assertThat(headersOf(takeParkedFrom(queue))).containsEntry("x-parked-reason", "refused");
  }

  @Test
  void notWhatIsTransientOrWasMeantToBeDropped() throws Exception {
    String plain = queue();
    String queue = queue(Map.of("x-dead-letter-exchange", uniqueName()));
    send(channel, plain, "no exchange asked for");
    publish(channel, "", queue, TRANSIENT, "transient");
    send(channel, queue, "persistent");

    reject(take(plain));
    reject(take(queue));
    reject(take(queue));

    List<Delivery> parked = takeParkedUpTo(queue);
    assertThat(parked)
        .extracting(letter -> text(letter.getBody()))
        .endsWith("persistent")
        .doesNotContain("no exchange asked for", "transient");
  }

  private Delivery takeParkedFrom(String queue) throws Exception {
    List<Delivery> parked = takeParkedUpTo(queue);
    return parked.get(parked.size() - 1);
  }

  /** Other tests may have parked messages before. */
  private List<Delivery> takeParkedUpTo(String queue) throws Exception {
    eventually()
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(() -> connection.createChannel().queueDeclarePassive(PARKED), Objects::nonNull);
    var parked = new ArrayList<Delivery>();
    Delivery letter;
    do {
      letter = take(PARKED);
      ack(letter);
      parked.add(letter);
    } while (!queue.equals(headersOf(letter).get("x-last-death-queue")));
    return parked;
  }
}
