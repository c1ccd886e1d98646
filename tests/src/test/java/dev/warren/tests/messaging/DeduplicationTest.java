package dev.warren.tests.messaging;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.WarrenOnly;
import java.util.Map;
import org.junit.jupiter.api.Test;

@WarrenOnly
class DeduplicationTest extends BrokerTest {
  private void sendAs(String id, String exchange, String key, String body) throws Exception {
    publish(channel, exchange, key, PERSISTENT.builder().messageId(id).build(), body);
  }

  @Test
  void aRepeatIsConfirmedAndReachesOnlyQueuesThatHaveNotAsked(Api api) throws Exception {
    String exchange = exchange("fanout");
    String plain = boundQueue(exchange, "");
    String byPolicy = boundQueue(exchange, "");
    api.put(
            "/api/policies/%2F/" + byPolicy,
            "{'pattern':'^%s$','definition':{'dedup-window':600000}}"
                .formatted(byPolicy)
                .replace('\'', '"'))
        .expect(201);
    sendAs("1", exchange, "", "a");
    assertThat(drain(channel, byPolicy)).containsExactly("a");
    sendAs("1", exchange, "", "b");
    sendAs(null, exchange, "", "c");
    sendAs(null, exchange, "", "c");

    assertThat(drain(channel, byPolicy)).containsExactly("c", "c");
    assertThat(drain(channel, plain)).containsExactly("a", "b", "c", "c");
    api.delete("/api/policies/%2F/" + byPolicy).expect(204);
  }

  @Test
  void aFullQueueConfirmsARepeatAndRemembersNothingThatItRefused() throws Exception {
    String queue =
        queue(Map.of("x-dedup-window", 600_000, "x-max-length", 1, "x-overflow", "reject-publish"));
    sendAs("1", "", queue, "a");
    sendAs("1", "", queue, "a");
    channel.basicPublish("", queue, PERSISTENT.builder().messageId("2").build(), bytes("b"));
    assertThat(channel.waitForConfirms()).isFalse();
    assertThat(drain(channel, queue)).containsExactly("a");

    sendAs("2", "", queue, "b");
    assertThat(drain(channel, queue)).containsExactly("b");
  }

  @Test
  void aDeadLetterThatComesRoundAgainIsNoRepeat() throws Exception {
    String queue = queueName();
    channel.queueDeclare(
        queue,
        true,
        false,
        false,
        Map.of(
            "x-dedup-window",
            600_000,
            "x-dead-letter-exchange",
            "",
            "x-dead-letter-routing-key",
            queue));
    sendAs("1", "", queue, "a");
    channel.basicReject(channel.basicGet(queue, false).getEnvelope().getDeliveryTag(), false);

    assertThat(Inbox.autoAck(channel, queue).nextBodies(1)).containsExactly("a");
  }
}
