package dev.warren.tests.shovels;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Waiting.eventually;
import static dev.warren.tests.shovels.TestShovel.LOCAL;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.GetResponse;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.Proxy;
import dev.warren.tests.harness.Waiting;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ShovelTest extends WithShovel {
  private static final String QUEUES =
      "'src-uri': '%s', 'src-queue': '%s', 'dest-uri': '%s', 'dest-queue': '%s'";
  private static final String TO_EXCHANGE =
      "'src-uri': 'amqp://', 'src-queue': '%s', 'dest-uri': '%s', 'dest-exchange': '%s',"
          + " 'dest-exchange-key': 'k'";

  private void publish(String exchange, String... keys) throws Exception {
    channel.confirmSelect();
    for (String key : keys) {
      channel.basicPublish(exchange, key, PERSISTENT, Messages.bytes(key));
    }
    channel.waitForConfirmsOrDie();
  }

  private void cutAfterOneHasCrossed(Proxy line) throws Exception {
    shovel.await("state", "running");
    line.swallow(true, false);
    send(channel, from, "crossed");
    Messages.awaitReady(channel, to, 1);
    line.reject(true);
    Waiting.eventually(
        () ->
            assertThat(api.read("/api/queues/%2F/" + from).path("messages_reserved").asInt())
                .isOne());
  }

  @Test
  void whatItHasUnderWayStaysItsOwnThroughADisconnect() throws Exception {
    String queue = "/api/queues/%2F/" + from;
    try (Proxy line = new Proxy(broker.uri().getPort())) {
      shovel.define(
          QUEUES + ", 'reconnect-delay': 1", TestShovel.uri(line.port()), from, LOCAL, to);
      cutAfterOneHasCrossed(line);

      send(channel, from, "other");
      assertThat(Messages.drain(channel, from)).containsExactly("other");
      line.swallow(false, false);
      line.reject(false);
      Waiting.eventually(() -> assertThat(api.read(queue).path("messages").asInt()).isZero());
      assertThat(Messages.drain(channel, to)).containsExactly("crossed");
    }
  }

  @Test
  void anOperatorReleasesWhatIsReservedForALinkThatStaysAway() throws Exception {
    try (Proxy line = new Proxy(broker.uri().getPort())) {
      shovel.define(QUEUES, TestShovel.uri(line.port()), from, LOCAL, to);
      cutAfterOneHasCrossed(line);

      Cli.of(api).ok("queues", "release", from);
      assertThat(Messages.drain(channel, from)).containsExactly("crossed");
    }
  }

  @Test
  void setsPropertiesAndForwardHeaders() throws Exception {
    channel.basicPublish(
        "", from, new BasicProperties.Builder().messageId("m").appId("own").build(), new byte[0]);
    shovel.define(
        QUEUES
            + ", 'dest-add-forward-headers': true, 'dest-add-timestamp-header': true,"
            + " 'dest-publish-properties': {'delivery_mode': 2, 'app_id': 'dc1'}",
        LOCAL,
        from,
        remote + "/%2f?heartbeat=5&auth_mechanism=amqplain",
        to);

    BasicProperties got = Inbox.autoAck(channel, to).next().getProperties();
    assertThat(List.of(got.getMessageId(), got.getAppId(), got.getDeliveryMode()))
        .isEqualTo(List.of("m", "dc1", 2));
    assertThat(got.getHeaders().get("x-shovelled-timestamp")).isInstanceOf(Long.class);
    assertThat(got.getHeaders().get("x-shovelled").toString())
        .contains("shovel-type=dynamic", "shovel-name=" + shovel.name(), "src-queue=" + from)
        .contains("dest-uri=amqp://127.0.0.1:" + broker.uri().getPort() + "/%2f")
        .doesNotContain("guest");
    shovel.await("exactly_once", true);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void holdsWhatCannotBeRouted(boolean local) throws Exception {
    String exchange = exchangeName();
    send(channel, from, "a", "b", "c");
    shovel.define(TO_EXCHANGE, from, local ? LOCAL : remote, exchange);
    shovel.awaitError("blocked", "NOT_FOUND - no exchange");
    channel.exchangeDeclare(exchange, "direct");
    shovel.awaitError("blocked", "no queue takes messages");
    shovel.await("backlog", 3);
    assertThat(shovel.status().path("lag_ms").asLong()).isPositive();

    channel.queueBind(to, exchange, "k");
    shovel.await("forwarded", 3);
    shovel.await("state", "running");
    assertThat(drain(channel, to)).containsExactly("a", "b", "c");
  }

  @Test
  void waitsForAFullQueueAndKeepsTheOrder() throws Exception {
    String small = queue(Map.of("x-max-length", 2, "x-overflow", "reject-publish"));
    send(channel, from, "a", "b", "c", "d", "e");
    shovel.define(QUEUES, LOCAL, from, remote, small);
    shovel.awaitError("blocked", "full");

    assertThat(Inbox.autoAck(channel, small).nextBodies(5))
        .containsExactly("a", "b", "c", "d", "e");
  }

  @Test
  void parksWhatCannotBeRouted() throws Exception {
    send(channel, from, "a", "b");
    shovel.define(TO_EXCHANGE + ", 'on-unroutable': 'park'", from, remote, exchange("direct"));
    shovel.await("parked", 2);

    assertThat(parked())
        .extracting(each -> Messages.text(each.getBody()))
        .containsExactly("a", "b");
  }

  @Test
  void buffersAnExchangeThroughAnOutageAndSkipsUnwantedKeys() throws Exception {
    String events = exchange("topic");
    String copies = exchange("direct");
    channel.queueBind(to, copies, "wanted");
    String keys =
        "'src-uri': 'amqp://', 'src-exchange': '%s', 'src-exchange-key': '#', 'dest-uri': '%s',"
            + " 'dest-exchange': '%s', 'reconnect-delay': 1";
    shovel.define(keys, events, "amqp://u:s3cret@127.0.0.1:" + WarrenProcess.freePort(), copies);
    shovel.awaitError("retrying", "Connection refused");
    publish(events, "other", "wanted", "other", "wanted");
    shovel.await("backlog", 4);
    assertThat(shovel.status().toString()).doesNotContain("s3cret");

    shovel.define(keys, events, remote, copies);
    shovel.await("skipped", 2);
    awaitReady(channel, to, 2);
    String buffer = shovel.status().at("/source/queue").asText();
    assertThat(api.read("/api/queues/%2F/" + buffer).path("type").asText()).isEqualTo("quorum");
    shovel.close();
    awaitNotFound(probe -> probe.queueDeclarePassive(buffer));
  }

  @ParameterizedTest
  @CsvSource({"2, 2", "'''queue-length''', 3", "0, 0"})
  void deletesItselfAfter(String limit, int moved) throws Exception {
    List<String> all = List.of("a", "b", "c");
    send(channel, from, all.toArray(String[]::new));
    shovel.define(QUEUES + ", 'src-delete-after': %s", remote, from, LOCAL, to, limit);

    eventually(() -> api.get(shovel.path()).expect(404));
    awaitReady(channel, from, 3 - moved);
    assertThat(drain(channel, to)).isEqualTo(all.subList(0, moved));
    assertThat(drain(channel, from)).isEqualTo(all.subList(moved, 3));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void givesBackWhatItHeldWhenDeleted(boolean paused) throws Exception {
    send(channel, from, "a", "b");
    shovel.define(TO_EXCHANGE, from, remote, exchange("direct")).await("state", "blocked");
    if (paused) {
      api.put("/api/links/%2F/shovel/" + shovel.name() + "/pause", "");
      shovel.await("state", "paused");
    }
    shovel.close();
    awaitReady(channel, from, 2);
  }

  @Test
  void movesMoreLargeMessagesThanItMayHold() throws Exception {
    byte[] body = Messages.randomBytes(10 << 20, 1);
    String exchange = exchange("direct");
    for (int i = 0; i < 9; i++) {
      channel.basicPublish("", from, new BasicProperties.Builder().messageId("" + i).build(), body);
    }
    shovel.define(TO_EXCHANGE.replace(LOCAL, remote), from, remote, exchange);
    shovel.await("state", "blocked");
    eventually()
        .until(
            () ->
                api.read("/api/consumers")
                    .valueStream()
                    .anyMatch(
                        consumer ->
                            consumer.at("/queue/name").asText().equals(from)
                                && consumer.path("prefetch_count").asInt() < 9));
    channel.queueBind(to, exchange, "k");

    shovel.await("forwarded", 9);
    for (int i = 0; i < 9; i++) {
      GetResponse got = channel.basicGet(to, true);
      assertThat(got.getProps().getMessageId()).isEqualTo("" + i);
      assertThat(Arrays.equals(got.getBody(), body)).isTrue();
    }
    assertThat(channel.messageCount(to)).isZero();
  }

  @Test
  void mergesItsHeadersWithTheMessagesOwn() throws Exception {
    var own = new BasicProperties.Builder().headers(Map.of("tenant", "t1", "site", "old")).build();
    Messages.publish(channel, "", from, own, "a");

    shovel.define(
        QUEUES + ", 'dest-publish-properties': {'headers': {'site': 'dc1'}}",
        LOCAL,
        from,
        LOCAL,
        to);

    Map<String, Object> got = Inbox.autoAck(channel, to).next().getProperties().getHeaders();
    assertThat(got.get("tenant")).hasToString("t1");
    assertThat(got.get("site")).hasToString("dc1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void takesEveryKeyOfATopicExchangeAndFollowsItsRedeclaration(boolean local) throws Exception {
    String events = exchange("topic");
    shovel
        .define(
            "'src-uri': '%s', 'src-exchange': '%s', 'dest-uri': 'amqp://', 'dest-queue': '%s'",
            local ? LOCAL : remote, events, to)
        .await("state", "running");
    publish(events, "a.b", "");
    awaitReady(channel, to, 2);

    channel.exchangeDelete(events);
    shovel.awaitError("blocked", "no exchange");
    channel.exchangeDeclare(events, "topic");
    publish(events, "c");
    shovel.await("state", "running");

    assertThat(Inbox.autoAck(channel, to).nextBodies(3)).containsExactly("a.b", "", "c");
  }

  @Test
  void missesNothingOfAnExchangeThatIsDeclaredAfterIt() throws Exception {
    String late = exchange("fanout");
    channel.exchangeDelete(late);
    shovel
        .define(
            "'src-uri': 'amqp://', 'src-exchange': '%s', 'dest-uri': 'amqp://', 'dest-queue': '%s'",
            late, to)
        .awaitError("retrying", "no exchange");

    channel.exchangeDeclare(late, "fanout");
    publish(late, "first");

    assertThat(Inbox.autoAck(channel, to).nextBodies(1)).containsExactly("first");
  }

  @Test
  void anExchangeThatWasLeftWhileMissingIsNotFollowed() throws Exception {
    String keys =
        "'src-uri': 'amqp://', 'src-exchange': '%s', 'dest-uri': 'amqp://', 'dest-queue': '%s'";
    String left = exchange("fanout");
    String next = exchange("fanout");
    shovel.define(keys, left, to).await("state", "running");
    channel.exchangeDelete(left);
    shovel.awaitError("blocked", "no exchange");
    shovel.define(keys, next, to).await("state", "running");

    channel.exchangeDeclare(left, "fanout");
    publish(left, "left");
    publish(next, "next");

    assertThat(Inbox.autoAck(channel, to).nextBodies(1)).containsExactly("next");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void hasStoppedWhenAPauseOrDeleteIsAnswered(boolean pause) throws Exception {
    try (Proxy slow = new Proxy(broker.uri().getPort())) {
      slow.delay(Duration.ofMillis(100));
      shovel.define(QUEUES, TestShovel.uri(slow.port()), from, LOCAL, to).await("state", "running");

      (pause
              ? api.put("/api/links/%2F/shovel/" + shovel.name() + "/pause", "")
              : api.delete(shovel.path()))
          .expect(204);

      assertThat(channel.consumerCount(from)).isZero();
    }
  }

  @Test
  void triesEachUri() throws Exception {
    send(channel, from, "a");
    String dead = TestShovel.uri(WarrenProcess.freePort());
    shovel.define(
        "'src-uri': ['%s', '%s'], 'src-queue': '%s', 'dest-uri': 'amqp://', 'dest-queue': '%s'",
        dead, remote, from, to);
    awaitReady(channel, to, 1);
  }

  @Test
  void aLocalUriHasItsAuthorsRights() throws Exception {
    String user = uniqueName();
    String rights = "{\"configure\": \"\", \"write\": \".*\", \"read\": \"%s\"}";
    api.put("/api/users/" + user, "{\"password\": \"pw\", \"tags\": \"policymaker\"}").expect(201);
    api.put("/api/permissions/%2F/" + user, rights.replace("%s", "")).expect(201);
    send(channel, from, "a");
    TestShovel theirs = new TestShovel(api.as(user, "pw"), shovel.name());

    theirs.define(QUEUES, "amqp://other@/", from, LOCAL, to);
    shovel.awaitError("retrying", "the login of user 'other' was refused");
    theirs.define(QUEUES, LOCAL, from, LOCAL, to);
    shovel.awaitError("retrying", "read access to queue '" + from + "'");
    api.put("/api/permissions/%2F/" + user, rights.replace("%s", ".*")).expect(204);
    awaitReady(channel, to, 1);
    api.delete("/api/users/" + user).expect(204);
    shovel.awaitError("retrying", user);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'src-exchange': 'x'                              | exactly one of
          'dest-exchange': 'x'                             | only one of
          'src-qeue': 'x'                                  | 'src-qeue' is not a known key
          'ack-mode': 'never'                              | on-confirm, on-publish, no-ack
          'src-prefetch-count': -1                         | 'src-prefetch-count' must be
          'src-delete-after': 'soon'                       | 'src-delete-after' must be
          'dest-protocol': 'amqp10'                        | 'dest-queue' needs the 'dest-protocol' amqp091
          'dest-publish-properties': {'priority': 300}     | 'priority' must be
          'dest-uri': 'http://u:s3cret@localhost'          | 'dest-uri': a URI must look like
          'dest-uri': 'amqp://localhost:12/s3cret@localhost' | 'dest-uri': a URI must look like
          'dest-uri': 'amqp://u:s3cret%@localhost'         | two hexadecimal digits
          'dest-uri': 'amqps://localhost?verify=s3cret'    | 'verify' must be
          """)
  void refusesABadDefinition(String key, String reason) {
    String others = "'src-uri': 'amqp://', 'src-queue': 'a', 'dest-queue': 'b', ";
    String uri = key.contains("dest-uri") ? "" : "'dest-uri': 'amqp://', ";
    assertThat(shovel.put(others + uri + key).expect(400).reason())
        .contains(reason)
        .doesNotContain("s3cret");
  }

  @Test
  @WarrenOnly
  void aLinkThatReturnsOnlyToReleaseItsMessagesTakesNoOthers() throws Exception {
    send(channel, from, "a", "b");

    String tag =
        channel.basicConsume(
            from,
            false,
            Map.of("x-warren-link", "gone", "x-warren-link-nothing-new", true),
            (t, message) -> {},
            t -> {});

    assertThat(drain(channel, from)).containsExactly("a", "b");
    channel.basicCancel(tag);
  }
}
