package dev.warren.tests.cluster;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Messages.bytes;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Messages.text;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import dev.warren.tests.streams.Streams;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a user sees does not depend on which shards two queues are in. */
@WarrenOnly
class AcrossShardsTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();
  private static final String QUEUES = "/api/queues/%2F/";

  private static final List<String> HOMES = List.of("n1", "n2", "n3");

  private static Connection connection;
  private static Api api;
  private static int names;
  private Channel channel;

  @BeforeAll
  static void start() throws Exception {
    WarrenProcess node = CLUSTERS.sharedOf(3).start().node(1);
    connection = node.connect();
    api = node.api();
    for (String home : HOMES) {
      api.put(
              "/api/policies/%2F/" + home,
              "{\"pattern\":\"^"
                  + home
                  + "\",\"definition\":{\"ha-mode\":\"nodes\",\"ha-params\":[\""
                  + home
                  + "\"]}}")
          .expect(201);
    }
  }

  @AfterAll
  static void disconnect() {
    connection.abort();
  }

  @BeforeEach
  void open() throws Exception {
    channel = connection.createChannel();
  }

  /** A queue that is led by another node than each of these, and so is in another shard. */
  private String queueApartFrom(Map<String, Object> arguments, String... others) throws Exception {
    List<String> taken = Stream.of(others).map(AcrossShardsTest::homeOf).toList();
    String home = HOMES.stream().filter(node -> !taken.contains(node)).findFirst().orElseThrow();
    String queue =
        channel.queueDeclare(home + "-" + names++, true, false, false, arguments).getQueue();
    assertThat(homeOf(queue)).isEqualTo(home);
    return queue;
  }

  private static String homeOf(String queue) {
    return api.read(QUEUES + queue).at("/members/0").asText();
  }

  private static Map<String, Object> tenAtMost(String overflow) {
    return Map.of("x-max-length", 10, "x-overflow", overflow);
  }

  private static String[] numbered(int count) {
    return IntStream.range(0, count).mapToObj(i -> "m" + i).toArray(String[]::new);
  }

  private void assertHoldsBackTheRestUntilThereIsRoom(String small) throws Exception {
    assertThat(channel.messageCount(small)).isEqualTo(10);
    channel.basicQos(1);
    Inbox inbox = Inbox.manualAck(channel, small);
    for (String expected : numbered(30)) {
      Delivery next = inbox.next();
      assertThat(text(next.getBody())).isEqualTo(expected);
      channel.basicAck(next.getEnvelope().getDeliveryTag(), false);
    }
    api.get(QUEUES + "amq.parked").expect(404);
  }

  @Test
  void aFullQueueBlocksALinkAndItsSiblingsGetEachMessageOnce() throws Exception {
    String exchange = "to-three";
    channel.exchangeDeclare(exchange, "fanout", true);
    String small = queueApartFrom(tenAtMost("reject-publish"));
    String twin = queueApartFrom(tenAtMost("reject-publish"), small);
    String roomy = queueApartFrom(Map.of(), small, twin);
    for (String queue : List.of(small, twin, roomy)) {
      channel.queueBind(queue, exchange, "");
    }
    String source = queueApartFrom(Map.of());
    send(channel, source, numbered(30));
    api.put(
            "/api/parameters/shovel/%2F/link",
            """
        {"value": {"src-uri": "amqp://", "src-queue": "%s", "dest-uri": "amqp://", "dest-exchange": "%s"}}"""
                .formatted(source, exchange))
        .expect(201);

    eventually(
        () ->
            assertThat(api.read(QUEUES + source).at("/waiting/reason").asText()).isEqualTo("link"));
    assertThat(channel.messageCount(twin)).isEqualTo(10);
    assertThat(channel.messageCount(roomy)).isEqualTo(10);
    Inbox ofTwin = Inbox.autoAck(connection.createChannel(), twin);

    assertHoldsBackTheRestUntilThereIsRoom(small);
    assertThat(ofTwin.nextBodies(30)).containsExactly(numbered(30));
    awaitReady(channel, roomy, 30);
    assertThat(drain(channel, roomy)).containsExactly(numbered(30));
  }

  @ParameterizedTest
  @CsvSource({
    "move, reject-publish",
    "move, drop-head",
    "replay, reject-publish",
    "replay, drop-head"
  })
  void aFullQueueHoldsUpAJob(String action, String overflow) throws Exception {
    boolean replay = action.equals("replay");
    String source = queueApartFrom(replay ? Streams.PLAIN : Map.of());
    String small = queueApartFrom(tenAtMost(overflow), source);
    send(channel, source, numbered(30));

    String body =
        (replay ? "{'to':'%s'}" : "{'action':'move','all':true,'to':'%s'}")
            .formatted(small)
            .replace('\'', '"');
    String job =
        "/api/jobs/"
            + api.post(QUEUES + source + (replay ? "/replay" : "/jobs"), body)
                .expect(202)
                .json()
                .path("id")
                .asText();

    eventually(() -> assertThat(api.read(job).path("waiting_for").asText()).contains(small));
    assertHoldsBackTheRestUntilThereIsRoom(small);
    eventually(() -> assertThat(api.read(job).path("state").asText()).isEqualTo("done"));
    assertThat(api.read(job).path("done").asInt()).isEqualTo(30);
  }

  @Test
  void aTransactionSettlesAndPublishesInThreeShards() throws Exception {
    String dead = queueApartFrom(Map.of());
    String first = queueApartFrom(Map.of());
    String second =
        queueApartFrom(
            Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", dead), first);
    String results = queueApartFrom(Map.of(), first, second);
    send(channel, first, "acked", "next");
    send(channel, second, "acked", "rejected", "requeued", "next");
    Channel working = connection.createChannel();
    working.txSelect();
    working.basicQos(1);
    Inbox ofFirst = Inbox.manualAck(working, first);
    ofFirst.next();
    working.basicQos(3);
    Inbox ofSecond = Inbox.manualAck(working, second);
    ofSecond.nextBodies(3);

    working.basicAck(2, true);
    working.basicReject(3, false);
    working.basicReject(4, true);
    working.basicPublish("", results, PERSISTENT, bytes("result"));
    working.txCommit();

    assertThat(drain(channel, results)).containsExactly("result");
    assertThat(ofFirst.nextBodies(1)).containsExactly("next");
    assertThat(ofSecond.nextBodies(2)).containsExactlyInAnyOrder("requeued", "next");
    awaitReady(channel, dead, 1);
    assertThat(drain(channel, dead)).containsExactly("rejected");
  }

  @Test
  void aRefusalInAnotherShardMakesATransactionPartial() throws Exception {
    String roomy = queueApartFrom(Map.of());
    String full = queueApartFrom(Map.of("x-max-length", 0, "x-overflow", "reject-publish"), roomy);
    Channel working = connection.createChannel();
    working.txSelect();
    working.basicPublish("", roomy, PERSISTENT, bytes("taken"));
    working.basicPublish("", full, PERSISTENT, bytes("refused"));

    assertThatThrownBy(working::txCommit).hasStackTraceContaining("partial tx completion");
    assertThat(drain(channel, roomy)).containsExactly("taken");
  }
}
