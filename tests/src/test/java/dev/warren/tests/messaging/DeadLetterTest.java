package dev.warren.tests.messaging;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Messages.randomBytes;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Messages.text;
import static dev.warren.tests.messaging.Headers.deathsOf;
import static dev.warren.tests.messaging.Headers.expiringIn;
import static dev.warren.tests.messaging.Headers.headersOf;
import static dev.warren.tests.messaging.Headers.withHeaders;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.rabbitmq.client.Delivery;
import dev.warren.tests.harness.QueueType;
import dev.warren.tests.harness.WarrenOnly;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DeadLetterTest extends MessagingTest {
  @ParameterizedTest
  @EnumSource
  void aRejectedMessageTellsWhereAndWhyItDied(QueueType type) throws Exception {
    String source = exchange("direct");
    String deadLetters = exchange("direct");
    String dead = boundQueue(deadLetters, "key");
    String queue = queue(type, Map.of("x-dead-letter-exchange", deadLetters));
    channel.queueBind(queue, source, "key");
    Instant start = Instant.now().minusSeconds(1);
    publish(
        channel,
        source,
        "key",
        withHeaders(Map.of("own", 7)).builder().messageId("id").build(),
        "x");

    reject(take(queue));

    Delivery letter = take(dead);
    Date time = (Date) Objects.requireNonNull(deathsOf(letter).get(0).get("time"));
    Map<String, Object> death =
        Map.of(
            "count",
            1L,
            "reason",
            "rejected",
            "queue",
            queue,
            "time",
            time,
            "exchange",
            source,
            "routing-keys",
            List.of("key"));
    assertThat(headersOf(letter))
        .isEqualTo(
            Map.of(
                "own",
                7,
                "x-death",
                List.of(death),
                "x-first-death-exchange",
                source,
                "x-first-death-queue",
                queue,
                "x-first-death-reason",
                "rejected",
                "x-last-death-exchange",
                source,
                "x-last-death-queue",
                queue,
                "x-last-death-reason",
                "rejected"));
    assertThat(time.toInstant()).isBetween(start, Instant.now());
    assertThat(letter.getEnvelope().getExchange()).isEqualTo(deadLetters);
    assertThat(letter.getEnvelope().getRoutingKey()).isEqualTo("key");
    assertThat(letter.getEnvelope().isRedeliver()).isFalse();
    assertThat(letter.getProperties().getMessageId()).isEqualTo("id");
    assertThat(letter.getProperties().getDeliveryMode()).isEqualTo(2);
  }

  @ParameterizedTest
  @EnumSource
  void anExpirationMovesIntoTheDeath(QueueType type) throws Exception {
    String dead = queue();
    String queue = queueDyingInto(dead, type, Map.of());

    publish(channel, "", queue, expiringIn(50), "x");

    Delivery letter = take(dead);
    assertThat(letter.getProperties().getExpiration()).isNull();
    assertThat(letter.getEnvelope().getRoutingKey()).isEqualTo(dead);
    assertThat(deathsOf(letter).get(0))
        .containsEntry("original-expiration", "50")
        .containsEntry("reason", "expired")
        .containsEntry("routing-keys", List.of(queue));
  }

  @ParameterizedTest
  @EnumSource
  void aRetryLoopCountsEachKindOfDeathLatestFirst(QueueType type) throws Exception {
    String work = queueName();
    String retry = queueDyingInto(work, type, Map.of("x-message-ttl", 5));
    declare(work, type, dyingInto(retry, Map.of()));
    send(channel, work, "x");

    for (int round = 0; round < 3; round++) {
      reject(take(work));
    }

    Delivery letter = take(work);
    assertThat(deathsOf(letter))
        .extracting("queue", "reason", "count")
        .containsExactly(tuple(retry, "expired", 3L), tuple(work, "rejected", 3L));
    assertThat(headersOf(letter))
        .containsEntry("x-first-death-queue", work)
        .containsEntry("x-last-death-queue", retry);
  }

  @ParameterizedTest
  @EnumSource
  @WarrenOnly
  void theCountContinuesWhenAClientRepublishes(QueueType type) throws Exception {
    String dead = queue();
    String queue = queueDyingInto(dead, type, Map.of("x-message-ttl", 0));
    send(channel, queue, "x");

    for (int round = 0; round < 2; round++) {
      publish(channel, "", queue, take(dead).getProperties(), "x");
    }

    assertThat(deathsOf(take(dead))).extracting("queue", "count").containsExactly(tuple(queue, 3L));
  }

  @ParameterizedTest
  @EnumSource
  void aCycleWithoutARejectionIsCut(QueueType type) throws Exception {
    String exchange = exchange("fanout");
    String witness = boundQueue(exchange, "");
    String queue = queue(type, Map.of("x-dead-letter-exchange", exchange, "x-max-length", 1));
    channel.queueBind(queue, exchange, "");

    send(channel, queue, "pushed out", "kept");

    assertThat(text(take(witness).getBody())).isEqualTo("pushed out");
    assertThat(drain(channel, queue)).containsExactly("kept");
    assertThat(drain(channel, witness)).isEmpty();
  }

  @Test
  void aDeadLetterFollowsItsCcAndBccKeys() throws Exception {
    String exchange = exchange("direct");
    String copy = boundQueue(exchange, "copy");
    String blind = boundQueue(exchange, "blind");
    String queue = queue(Map.of("x-dead-letter-exchange", exchange));
    publish(
        channel,
        "",
        queue,
        withHeaders(Map.of("CC", List.of("copy"), "BCC", List.of("blind"))),
        "x");

    reject(take(queue));

    assertThat(deathsOf(take(copy)).get(0)).containsEntry("routing-keys", List.of(queue, "copy"));
    assertThat(headersOf(take(blind))).containsKey("CC").doesNotContainKey("BCC");
  }

  @Test
  void aNewRoutingKeyReplacesTheCcKeys() throws Exception {
    String exchange = exchange("direct");
    String copy = boundQueue(exchange, "copy");
    String last = exchange("direct");
    channel.queueBind(copy, last, "copy");
    String end = boundQueue(last, "dead");
    String dead = queue(Map.of("x-dead-letter-exchange", last));
    channel.queueBind(dead, exchange, "dead");
    String queue =
        queue(Map.of("x-dead-letter-exchange", exchange, "x-dead-letter-routing-key", "dead"));
    publish(channel, "", queue, withHeaders(Map.of("CC", List.of("copy"))), "x");

    reject(take(queue));
    reject(take(dead));

    Delivery letter = take(end);
    assertThat(headersOf(letter)).containsEntry("CC", List.of("copy"));
    assertThat(deathsOf(letter))
        .extracting("routing-keys")
        .containsExactly(List.of("dead"), List.of(queue, "copy"));
    assertThat(drain(channel, copy)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void aLargeBodyArrivesWhole(QueueType type) throws Exception {
    String dead = queue();
    String queue = queueDyingInto(dead, type, Map.of());
    byte[] body = randomBytes(1_500_000, 1);
    channel.basicPublish("", queue, PERSISTENT, body);

    reject(take(queue));

    assertThat(take(dead).getBody()).isEqualTo(body);
  }

  @Test
  void aDeathHeaderOfTheWrongShapeIsReplaced() throws Exception {
    String dead = queue();
    String queue = queueDyingInto(dead, QueueType.CLASSIC, Map.of());
    publish(channel, "", queue, withHeaders(Map.of("x-death", "nonsense")), "x");

    reject(take(queue));

    assertThat(deathsOf(take(dead))).extracting("queue", "count").containsExactly(tuple(queue, 1L));
  }
}
