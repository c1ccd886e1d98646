package dev.warren.tests.trail;

import static dev.warren.tests.harness.Waiting.eventually;
import static dev.warren.tests.trail.Trails.expect;
import static dev.warren.tests.trail.Trails.publish;
import static dev.warren.tests.trail.Trails.subscribe;
import static dev.warren.tests.trail.Trails.take;
import static dev.warren.tests.trail.Trails.trail;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Broker;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.Sites;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@WarrenOnly
class TrailTest {
  @RegisterExtension static final Sites SITES = new Sites();

  private static WarrenProcess warren;
  private Api api;
  private Connection connection;
  private Channel channel;

  @BeforeAll
  static void start() throws IOException {
    warren = SITES.named("hq").start();
    Trails.turnOn(warren.api());
  }

  @BeforeEach
  void connect() throws Exception {
    api = warren.api();
    connection = warren.connect();
    channel = Trails.open(connection);
  }

  @AfterEach
  void disconnect() {
    connection.abort();
  }

  @Test
  void eachWayOutOfAQueueHasItsStateAndOutlivesAKill() throws Exception {
    for (String queue : List.of("idle", "busy", "done", "auto", "rejected", "purged", "deleted")) {
      subscribe(channel, queue, "all", Map.of());
    }
    subscribe(channel, "late", "all", Map.of("x-message-ttl", 0));
    subscribe(channel, "full", "all", Map.of("x-max-length", 0, "x-overflow", "reject-publish"));
    subscribe(channel, "failing", "all", Map.of("x-dead-letter-exchange", "dlx"));
    subscribe(channel, "astray", "all", Map.of("x-dead-letter-exchange", "missing"));
    channel.queueDeclare("dead", true, false, false, null);
    channel.queueBind("dead", "dlx", "");
    long before = System.currentTimeMillis();
    publish(channel, "all", 4711);
    take(channel, "busy");
    channel.basicAck(take(channel, "done"), false);
    channel.basicGet("auto", true);
    for (String queue : List.of("rejected", "failing", "astray")) {
      channel.basicReject(take(channel, queue), false);
    }
    channel.queuePurge("purged");
    channel.queueDelete("deleted");
    List<String> settled =
        List.of(
            "hq idle waiting",
            "hq done acknowledged",
            "hq auto acknowledged auto_ack",
            "hq rejected dropped rejected",
            "hq purged dropped purged",
            "hq deleted dropped queue_deleted",
            "hq late expired expired",
            "hq full dropped maxlen",
            "hq failing dead-lettered rejected",
            "hq dead waiting",
            "hq astray parked rejected",
            "hq amq.parked parked");
    expect(api, "4711", with(settled, "hq busy delivered"));
    JsonNode items = trail(api, "4711").path("items");
    assertThat(items).hasSize(1);
    assertThat(
            Stream.of("user", "site", "exchange", "routing_key", "message_id")
                .map(field -> items.get(0).path(field).asText()))
        .containsExactly("guest", "hq", "md", "all", "m-4711");
    assertThat(items.get(0).path("time").asLong()).isGreaterThanOrEqualTo(before);
    assertThat(items.toString()).doesNotContain("salary");

    warren.kill();
    api = warren.start().api();
    expect(api, "4711", with(settled, "hq busy waiting requeued"));
    assertThat(Cli.of(api).ok("trail", "4711"))
        .containsPattern("failing +dead-lettered \\(rejected\\)");
    assertThat(warren.metrics().get("/metrics").text())
        .containsPattern("warren_trail_entries [1-9]");
  }

  private static String[] with(List<String> some, String another) {
    return Stream.concat(some.stream(), Stream.of(another)).toArray(String[]::new);
  }

  @Test
  void eachNamedConsumerOfAStreamHasAStateOfItsOwn() throws Exception {
    subscribe(channel, "log", "log", Map.of("x-queue-type", "stream", "x-key-header", "id"));
    publish(channel, "log", "ada");
    expect(api, "ada", "hq log waiting");
    channel.basicQos(10);
    for (String name : List.of("quick", "slow")) {
      channel.basicConsume(
          "log",
          false,
          Map.of("x-stream-offset", "first", "x-consumer-name", name),
          (tag, message) -> {
            if (name.equals("quick")) {
              channel.basicAck(message.getEnvelope().getDeliveryTag(), false);
            }
          },
          tag -> {});
    }
    expect(api, "ada", "hq log quick acknowledged", "hq log slow delivered");
  }

  @Test
  void anEventThatNoQueueWantsIsListedWithoutDeliveries() throws Exception {
    subscribe(channel, "other", "other", Map.of());
    publish(channel, "nobody", "ü; &=/");
    eventually(
        () ->
            assertThat(trail(api, "ü; &=/").path("items"))
                .singleElement()
                .matches(item -> item.path("deliveries").isEmpty()));
  }

  @Test
  void aUserSeesOnlyTheQueuesThatItMayRead() throws Exception {
    subscribe(channel, "mine", "both", Map.of());
    subscribe(channel, "theirs", "both", Map.of());
    publish(channel, "both", "ben");
    expect(Trails.user(api, "reader", "^mine$"), "ben", "hq mine waiting");
    assertThat(trail(Trails.user(api, "stranger", "^$"), "ben").path("items")).isEmpty();
  }

  @Test
  void wrongInputIsRefusedWithItsCause() {
    assertThat(api.get("/api/trail/%2F").expect(400).reason()).contains("key");
    api.get("/api/trail/%2F?key=1&limit=1001").expect(400);
    assertThat(
            api.put(
                    "/api/policies/%2F/p",
                    "{\"pattern\":\"x\",\"definition\":{\"trail-header\":\"\"}}")
                .expect(400)
                .reason())
        .contains("trail-header");
    assertThat(
            api.put("/api/global-parameters/trail-limits", "{\"value\":{\"max-age\":\"a week\"}}")
                .expect(400)
                .reason())
        .contains("max-age");
  }

  @Test
  void aDelayedEventWaitsInItsExchangeAndOneThatBreaksAContractIsParked() throws Exception {
    channel.exchangeDeclare(
        "md.later", "x-delayed-message", true, false, Map.of("x-delayed-type", "fanout"));
    channel.queueDeclare("afterwards", true, false, false, null);
    channel.queueBind("afterwards", "md.later", "");
    for (int delayMs : List.of(1, 3_600_000)) {
      var properties =
          new AMQP.BasicProperties.Builder().headers(Map.of("id", "cho", "x-delay", delayMs));
      channel.basicPublish("md.later", "", properties.build(), new byte[0]);
    }
    api.put(
            "/api/parameters/contract/%2F/json",
            "{\"value\":{\"exchange\":\"md\",\"routing-key\":\"strict\",\"schema\":{\"type\":\"object\"}}}")
        .expect(201);
    publish(channel, "strict", "cho");
    expect(
        api, "cho", "hq afterwards waiting", "hq md.later waiting delayed", "hq amq.parked parked");
  }

  @Test
  void anErasureTakesItsKeyOutOfTheTrail() throws Exception {
    subscribe(channel, "people", "people", Map.of());
    publish(channel, "people", "eve");
    publish(channel, "people", "fay");
    expect(api, "eve", "hq people waiting");
    api.post("/api/erasures/%2F", "{\"header\":\"id\",\"key\":\"eve\"}").expect(202);
    eventually(() -> assertThat(trail(api, "eve").path("items")).isEmpty());
    expect(api, "fay", "hq people waiting");
  }

  @Test
  void aVirtualHostShowsNeitherTheTrailOfAnotherNorThatOfItsDeletedNamesake() throws Exception {
    api.put("/api/vhosts/branch", "{}").expect(201);
    api.put(
        "/api/permissions/branch/guest", "{\"configure\":\".*\",\"write\":\".*\",\"read\":\".*\"}");
    api.put(
        "/api/policies/branch/trail",
        "{\"pattern\":\"\",\"definition\":{\"trail-header\":\"id\"}}");
    try (Connection branch = new Broker(warren.broker().uri().resolve("/branch")).connect()) {
      Channel there = Trails.open(branch);
      subscribe(there, "q", "#", Map.of());
      publish(there, "any", "dev");
    }
    assertThat(api.read("/api/trail/branch?key=dev").path("items")).hasSize(1);
    assertThat(trail(api, "dev").path("items")).isEmpty();

    api.delete("/api/vhosts/branch").expect(204);
    api.put("/api/vhosts/branch", "{}").expect(201);
    api.put("/api/permissions/branch/guest", "{\"configure\":\"\",\"write\":\"\",\"read\":\".*\"}");
    assertThat(api.read("/api/trail/branch?key=dev").path("items")).isEmpty();
  }
}
