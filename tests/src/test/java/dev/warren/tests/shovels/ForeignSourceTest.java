package dev.warren.tests.shovels;

import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Waiting.eventually;
import static dev.warren.tests.shovels.TestShovel.LOCAL;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.GetResponse;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A source that, like RabbitMQ, counts what a link gives back and keeps no place for it. */
class ForeignSourceTest extends WithShovel {
  private static final String TO_EXCHANGE =
      "'src-uri': '%s', 'src-queue': '%s', 'dest-uri': '%s', 'dest-exchange': '%s', 'reconnect-delay': 1";

  /** A message may come back once. */
  @BeforeEach
  void limitDeliveries() throws IOException {
    from = queue(Map.of("x-queue-type", "quorum", "x-delivery-limit", 1));
  }

  private List<JsonNode> spools() {
    return api.read("/api/queues/%2F")
        .valueStream()
        .filter(queue -> queue.path("name").asText().startsWith("amq.held." + shovel.name()))
        .toList();
  }

  private void awaitSpooled(int spooled, int left) {
    eventually(
        () -> {
          assertThat(spools())
              .extracting(queue -> queue.path("messages").asInt())
              .containsExactly(spooled);
          assertThat(api.read("/api/queues/%2F/" + from).path("messages").asInt(-1))
              .isEqualTo(left);
        });
  }

  @Test
  void aBlockedShovelUsesUpNoDeliveries() throws Exception {
    String exchange = exchange("direct");
    fill(from, numbers(0, 100));
    shovel.define(TO_EXCHANGE + ", 'src-prefetch-count': 60", foreign.uri(), from, LOCAL, exchange);
    awaitSpooled(60, 40);

    awaitStandby();

    for (int cut = 0; cut < 3; cut++) {
      foreign.setDown(true);
      shovel.await("state", "retrying");
      foreign.setDown(false);
      shovel.awaitError("blocked", "no queue takes messages");
      awaitStandby();
    }
    awaitSpooled(60, 40);
    assertThat(channel.messageCount(from)).isEqualTo(40);
    shovel.await("backlog", 100);
    channel.queueBind(to, exchange, from);

    assertThat(Inbox.autoAck(channel, to).nextBodies(100)).isEqualTo(numbers(0, 100));
    shovel.await("forwarded", 100);
    assertThat(spools()).isEmpty();
    eventually(() -> assertThat(foreign.idleReceivers()).isEmpty());
  }

  /** A consumer without credit keeps the queue from expiring. */
  private void awaitStandby() {
    eventually(() -> assertThat(foreign.idleReceivers()).containsExactly("/queues/" + from));
  }

  @Test
  void cutsThatComeBeforeItKnowsItIsBlockedUseUpNoDeliveries() throws Exception {
    channel.queueBind(to, "amq.direct", from);
    fill(from, numbers(0, 10));
    try (ForeignBroker silent = new ForeignBroker(broker.uri().getPort())) {
      silent.setConfirms(false);
      shovel.define(TO_EXCHANGE, foreign.uri(), from, silent.uri(), "amq.direct");
      eventually().until(() -> channel.messageCount(to) >= 10);
      for (int cut = 0; cut < 3; cut++) {
        foreign.setDown(true);
        shovel.await("state", "retrying");
        foreign.setDown(false);
        awaitSpooled(1, 9);
        awaitStandby();
      }
      silent.setConfirms(true);
      silent.setDown(true);
      silent.setDown(false);

      shovel.await("forwarded", 10);
    }
  }

  @Test
  void aHeldMessageComesOutAsItWentInAndFollowsAnEdit() throws Exception {
    var sent =
        new BasicProperties.Builder()
            .deliveryMode(1)
            .expiration("3600000")
            .userId("guest")
            .replyTo("r")
            .messageId("m")
            .headers(Map.of("CC", List.of(to)))
            .build();
    String entrance = exchange("fanout");
    channel.queueBind(from, entrance, "");
    Messages.publish(channel, entrance, "k", sent, "a");
    shovel.define(TO_EXCHANGE, foreign.uri(), from, LOCAL, exchange("direct"));
    awaitSpooled(1, 0);
    send(channel, spools().get(0).path("name").asText(), "slipped in");
    assertThat(channel.messageCount(to)).isZero();

    String other = exchange("fanout");
    channel.queueBind(to, other, "");
    shovel.define(TO_EXCHANGE, foreign.uri(), from, LOCAL, other);

    eventually(() -> assertThat(spools()).isEmpty());
    GetResponse got = channel.basicGet(to, true);
    assertThat(got.getEnvelope().getRoutingKey()).isEqualTo("k");
    assertThat(got.getProps()).hasToString(sent.toString());
    assertThat(got.getMessageCount()).isZero();
  }

  @Test
  void aClassicQueueKeepsItsMessagesAndItsConsumer() throws Exception {
    String source = channel.queueDeclare(queueName(), true, false, true, null).getQueue();
    String exchange = exchange("direct");
    fill(source, numbers(0, 5));
    shovel.define(
        TO_EXCHANGE + ", 'src-prefetch-count': 2", foreign.uri(), source, LOCAL, exchange);
    shovel.await("state", "blocked");

    channel.queueBind(to, exchange, source);

    assertThat(Inbox.autoAck(channel, to).nextBodies(5)).isEqualTo(numbers(0, 5));
  }

  @Test
  void aDeletedShovelParksWhatItHeld() throws Exception {
    fill(from, numbers(0, 3));
    shovel.define(TO_EXCHANGE, foreign.uri(), from, LOCAL, exchange("direct"));
    awaitSpooled(3, 0);

    shovel.close();

    eventually(() -> assertThat(spools()).isEmpty());
    assertThat(parked())
        .extracting(each -> Messages.text(each.getBody()) + " " + header(each, "x-parked-reason"))
        .containsExactly("0 link_deleted", "1 link_deleted", "2 link_deleted");
  }

  @Test
  void aDestinationThatConfirmsNothingStallsTheShovel() throws Exception {
    channel.queueBind(to, "amq.direct", from);
    foreign.setConfirms(false);
    fill(from, numbers(0, 3));
    shovel.define(
        TO_EXCHANGE, foreign.uri(), from, foreign.uri() + "?confirm_timeout=1", "amq.direct");

    shovel.awaitError("stalled", "has confirmed nothing");
    eventually().until(() -> foreign.connections() >= 4);
    assertThat(api.get("/api/health/checks/links").expect(503).reason()).contains("is stalled");
    foreign.setConfirms(true);

    shovel.await("forwarded", 3);
    shovel.await("state", "running");
    assertThat(drain(channel, to)).containsAll(numbers(0, 3));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 3})
  void aStreamIsResumedWhereItWasLeft(int beforeTheCut) throws Exception {
    String stream = queue(Map.of("x-queue-type", "stream"));
    channel.queueBind(to, "amq.direct", stream);
    shovel
        .define(TO_EXCHANGE, foreign.uri(), stream, LOCAL, "amq.direct")
        .await("state", "running");
    fill(stream, numbers(0, beforeTheCut));
    shovel.await("forwarded", beforeTheCut);

    foreign.setDown(true);
    shovel.await("state", "retrying");
    fill(stream, numbers(beforeTheCut, 6));
    foreign.setDown(false);
    shovel.await("forwarded", 6);
    // An edit makes a new runner, which has only what was saved.
    shovel.define(
        TO_EXCHANGE + ", 'src-prefetch-count': 5", foreign.uri(), stream, LOCAL, "amq.direct");
    fill(stream, numbers(6, 9));

    assertThat(Inbox.autoAck(channel, to).nextBodies(9)).isEqualTo(numbers(0, 9));
  }

  @Test
  void aStreamThatWasDeclaredAnewIsReadFromItsStart() throws Exception {
    Map<String, Object> type = Map.of("x-queue-type", "stream");
    String stream = queue(type);
    channel.queueBind(to, "amq.direct", stream);
    shovel
        .define(TO_EXCHANGE, foreign.uri() + "?confirm_timeout=2", stream, LOCAL, "amq.direct")
        .await("state", "running");
    fill(stream, numbers(0, 5));
    shovel.await("forwarded", 5);

    foreign.setDown(true);
    channel.queueDelete(stream);
    channel.queueDeclare(stream, true, false, false, type);
    fill(stream, numbers(5, 7));
    foreign.setDown(false);

    assertThat(Inbox.autoAck(channel, to).nextBodies(7)).isEqualTo(numbers(0, 7));
  }
}
