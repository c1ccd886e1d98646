package dev.warren.tests.shovels;

import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Waiting.eventually;
import static dev.warren.tests.shovels.TestShovel.LOCAL;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Api;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ShovelCircleTest extends WithShovel {
  private static final String QUEUES =
      "'src-uri': '%s', 'src-queue': '%s', 'dest-uri': '%s', 'dest-queue': '%s'";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'src-queue': 'q', 'dest-queue': 'q'",
        "'src-queue': 'q', 'dest-exchange': '', 'dest-exchange-key': 'q'",
        "'src-exchange': 'x', 'src-exchange-key': '#', 'dest-exchange': 'x'",
        "'src-exchange': 'x'"
      })
  void oneThatLeadsToItsOwnSourceIsRefused(String keys) {
    Api.Reply reply = shovel.put("'src-uri': 'amqp://', 'dest-uri': 'amqp:///%2f', " + keys);

    assertThat(reply.expect(400).reason()).contains("circle for ever");
  }

  @Test
  void theWayBackIsAllowedOnlyWhileTheWayThereIsPaused() {
    try (TestShovel back = new TestShovel(api, uniqueName())) {
      shovel.define(QUEUES, LOCAL, from, remote, to);
      assertThat(back.put(QUEUES, remote, to, LOCAL, from).expect(400).reason())
          .contains(shovel.name());

      String pause = "/api/links/%2F/shovel/" + shovel.name() + "/pause";
      api.put(pause, "").expect(204);
      back.define(QUEUES, remote, to, LOCAL, from).await("state", "running");
      api.delete(pause).expect(204);

      shovel.awaitError("retrying", back.name());
    }
  }

  @Test
  void anImportedOneIsKeptButDoesNotRun() {
    String keys = QUEUES.formatted(LOCAL, from, LOCAL, from);
    String entry =
        "{'parameters': [{'vhost': '/', 'component': 'shovel', 'name': '%s', 'value': {%s}}]}";

    api.post("/api/definitions", entry.formatted(shovel.name(), keys).replace('\'', '"'));

    shovel.awaitError("retrying", "circle for ever");
  }

  @Test
  void aMessageIsHeldWhileABindingLeadsItBack() throws Exception {
    String exchange = exchange("fanout");
    channel.queueBind(from, exchange, "");
    channel.queueBind(to, exchange, "");
    send(channel, from, "a");

    shovel.define(
        "'src-uri': 'amqp://', 'src-queue': '%s', 'dest-uri': '%s', 'dest-exchange': '%s'",
        from, remote, exchange);

    shovel.awaitError("blocked", "circle for ever");
    channel.queueUnbind(from, exchange, "");
    shovel.await("forwarded", 1);
    assertThat(drain(channel, to)).containsExactly("a");
  }

  @Test
  void aParkedMessageThatStillBreaksItsContractIsHeld() {
    String vhost = uniqueName();
    api.put("/api/vhosts/" + vhost, "").expect(201);
    String contract = "{'value': {'exchange': 'amq.fanout', 'schema': {'required': ['id']}}}";
    api.put("/api/parameters/contract/" + vhost + "/ids", contract.replace('\'', '"')).expect(201);
    String bad =
        "{'routing_key': '', 'properties': {}, 'payload': '{}', 'payload_encoding': 'string'}";
    api.post("/api/exchanges/" + vhost + "/amq.fanout/publish", bad.replace('\'', '"'));
    String keys =
        "'src-uri': 'amqp:///%s', 'src-queue': 'amq.parked', 'dest-uri': 'amqp:///%s', 'dest-exchange': 'amq.fanout'";

    shovel.define(keys, vhost, vhost);

    shovel.awaitError("blocked", "circle for ever");
    api.delete("/api/vhosts/" + vhost).expect(204);
  }

  @Test
  void oneThatDeletesItselfMayGoRoundOnce() throws Exception {
    send(channel, from, "a", "b", "c");

    shovel.define(QUEUES + ", 'src-delete-after': 1", LOCAL, from, LOCAL, from);

    eventually(() -> api.get(shovel.path()).expect(404));
    // Until it has stopped, it may hold the next message.
    eventually().until(() -> channel.consumerCount(from) == 0);
    awaitReady(channel, from, 3);
    assertThat(drain(channel, from)).containsExactly("b", "c", "a");
  }
}
