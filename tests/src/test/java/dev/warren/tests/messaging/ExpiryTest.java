package dev.warren.tests.messaging;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.TRANSIENT;
import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Messages.text;
import static dev.warren.tests.harness.Waiting.eventually;
import static dev.warren.tests.messaging.Headers.expiringIn;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.Return;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.QueueType;
import dev.warren.tests.harness.WarrenOnly;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ExpiryTest extends MessagingTest {
  @ParameterizedTest
  @EnumSource
  void aQueuesTtlExpiresMessagesInOrderAndNotEarly(QueueType type) throws Exception {
    String dead = queue();
    String queue = queueDyingInto(dead, type, Map.of("x-message-ttl", 150));
    Inbox expired = Inbox.autoAck(channel, dead);
    long sentMs = System.currentTimeMillis();

    send(channel, queue, "1", "2", "3");

    assertThat(expired.nextBodies(3)).containsExactly("1", "2", "3");
    assertThat(System.currentTimeMillis() - sentMs).isGreaterThanOrEqualTo(150);
    assertThat(drain(channel, queue)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void theShorterOfQueueAndMessageTtlApplies(QueueType type) throws Exception {
    String brief = queue(type, Map.of("x-message-ttl", 20));
    String patient = queue(type, Map.of("x-message-ttl", HOUR_MS));

    publish(channel, "", brief, expiringIn(HOUR_MS), "goes");
    publish(channel, "", patient, expiringIn(20), "goes");
    send(channel, patient, "stays");

    awaitReady(channel, brief, 0);
    awaitReady(channel, patient, 1);
    assertThat(drain(channel, patient)).containsExactly("stays");
  }

  @Test
  void aTtlOfZeroDeliversOnlyToAWaitingConsumer() throws Exception {
    String queue = queue(Map.of("x-message-ttl", 0));
    send(channel, queue, "nobody there");
    awaitReady(channel, queue, 0);
    Inbox inbox = Inbox.autoAck(channel, queue);

    send(channel, queue, "1", "2");

    assertThat(inbox.nextBodies(2)).containsExactly("1", "2");
  }

  @ParameterizedTest
  @EnumSource
  void aHeldMessageExpiresOnlyOnceItIsRequeued(QueueType type) throws Exception {
    String dead = queue();
    String queue = queueDyingInto(dead, type, Map.of("x-message-ttl", 200));
    channel.basicQos(1);
    Inbox inbox = Inbox.manualAck(channel, queue);
    send(channel, queue, "held", "behind");
    Delivery held = inbox.next();
    channel.basicCancel(inbox.tag());
    assertThat(text(take(dead).getBody())).isEqualTo("behind");

    requeue(held);

    assertThat(text(take(dead).getBody())).isEqualTo("held");
  }

  @ParameterizedTest
  @EnumSource
  @WarrenOnly
  void aShortTtlDoesNotWaitBehindALongOne(QueueType type) throws Exception {
    String dead = queue();
    String queue = queueDyingInto(dead, type, Map.of());

    publish(channel, "", queue, expiringIn(HOUR_MS), "long");
    publish(channel, "", queue, expiringIn(20), "short");

    assertThat(text(take(dead).getBody())).isEqualTo("short");
    assertThat(drain(channel, queue)).containsExactly("long");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {"abc; no_integer", "-1; {value_negative,-1}"})
  void anExpirationMustBeANaturalNumber(String expiration, String fault) throws Exception {
    BasicProperties properties = PERSISTENT.builder().expiration(expiration).build();

    assertChannelError(
        406,
        "PRECONDITION_FAILED - invalid expiration '" + expiration + "': " + fault,
        ch -> ch.basicPublish("", "any", properties, bytes("x")));
  }

  @ParameterizedTest
  @EnumSource
  void aQueueExpiresOnlyWhileItHasNoConsumer(QueueType type) throws Exception {
    String used = queueName();
    // On a busy machine it may expire before its consumer arrives.
    Inbox inbox =
        eventually()
            .ignoreExceptions()
            .until(
                () -> {
                  channel = connection.createChannel();
                  return Inbox.autoAck(channel, declare(used, type, Map.of("x-expires", 500)));
                },
                Objects::nonNull);

    awaitExpiry(queue(type, Map.of("x-expires", 600)));
    send(channel, used, "still here");
    assertThat(inbox.nextBodies(1)).containsExactly("still here");

    channel.basicCancel(inbox.tag());
    awaitExpiry(used);
  }

  /** Looks by publishing, since a passive declare would count as use. */
  private void awaitExpiry(String queue) throws Exception {
    var returns = new CopyOnWriteArrayList<Return>();
    try (Channel probe = connection.createChannel()) {
      probe.addReturnListener(returns::add);
      eventually(
          () -> {
            probe.basicPublish("", queue, true, TRANSIENT, bytes("anyone?"));
            assertThat(returns).isNotEmpty();
          });
    }
    assertNoQueue(queue);
  }
}
