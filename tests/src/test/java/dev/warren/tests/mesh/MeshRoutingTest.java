package dev.warren.tests.mesh;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.awaitReady;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Waiting.eventually;
import static dev.warren.tests.mesh.Meshes.HEALTH;
import static dev.warren.tests.mesh.Meshes.peer;
import static dev.warren.tests.mesh.Meshes.subscribe;
import static dev.warren.tests.mesh.Meshes.uri;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import dev.warren.tests.faults.CheckedConsumer;
import dev.warren.tests.faults.Checker;
import dev.warren.tests.faults.NumberedPublisher;
import dev.warren.tests.harness.Proxy;
import dev.warren.tests.harness.Sites;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Three sites: dc2 dials dc1 through a proxy, and dc3 dials both. */
@WarrenOnly
class MeshRoutingTest {
  @RegisterExtension static final Sites SITES = new Sites();

  private static WarrenProcess dc1;
  private static WarrenProcess dc2;
  private static WarrenProcess dc3;
  private static Proxy wan;

  private Channel one;
  private Channel two;
  private Channel three;

  @BeforeAll
  static void start() throws Exception {
    dc1 = SITES.named("dc1").withSettings(Meshes.EXCHANGES).launch();
    wan = new Proxy(dc1.port());
    dc2 =
        SITES
            .named("dc2")
            .withSettings(
                Meshes.EXCHANGES,
                "mesh.peers.dc1.uri = amqp://link:link@127.0.0.1:" + wan.port() + "/");
    dc3 =
        SITES
            .named("dc3")
            .withSettings(Meshes.EXCHANGES, "mesh.peers.dc1.uri = " + uri("link", dc1.port(), "/"));
    assertThat(dc1.awaitPortOrExit()).isTrue();
    dc2.launch();
    dc3.launch();
    dc1.api().put("/api/users/link", "{\"password\":\"link\",\"tags\":\"\"}").expect(201);
    dc1.api()
        .put("/api/permissions/%2F/link", "{\"configure\":\"\",\"write\":\"^md\",\"read\":\"^md\"}")
        .expect(201);
    assertThat(dc2.awaitPortOrExit() && dc3.awaitPortOrExit()).isTrue();
    linkDc3ToDc2();
  }

  private static void linkDc3ToDc2() {
    Meshes.dial(dc3, "/", "dc2", uri("guest", dc2.port(), "/"));
    settle();
  }

  @AfterAll
  static void stop() throws Exception {
    wan.close();
  }

  @BeforeEach
  void connect() throws Exception {
    one = dc1.connect().createChannel();
    two = dc2.connect().createChannel();
    three = dc3.connect().createChannel();
  }

  @AfterEach
  void disconnect() {
    Stream.of(one, two, three).forEach(channel -> channel.getConnection().abort());
  }

  private static void settle() {
    Meshes.settle(dc1, dc2, dc3);
  }

  private void everywhere(String exchange, String type) throws Exception {
    for (Channel site : List.of(one, two, three)) {
      site.exchangeDeclare(exchange, type, true);
    }
  }

  private static long sent(WarrenProcess from, String to) {
    return peer(from, "/", to).at("/out/forwarded").asLong();
  }

  private static BasicProperties headers(Map<String, Object> headers) {
    return new BasicProperties.Builder().headers(headers).build();
  }

  @Test
  void aBindingAtAnySiteReceivesWhatEverySitePublishesOnce() throws Exception {
    everywhere("md.all", "topic");
    for (Channel site : List.of(one, two, three)) {
      subscribe(site, "all", "md.all", "#");
    }
    settle();

    publish(one, "md.all", "k", PERSISTENT, "1");
    publish(two, "md.all", "k", PERSISTENT, "2");
    publish(three, "md.all", "k", PERSISTENT, "3");
    settle();

    for (Channel site : List.of(one, two, three)) {
      assertThat(drain(site, "all")).containsExactlyInAnyOrder("1", "2", "3");
    }
    eventually(
        () -> {
          JsonNode links = dc1.api().read(HEALTH).path("links");
          assertThat(links.findValuesAsText("site")).containsExactly("dc2", "dc3");
          assertThat(links).allMatch(link -> link.path("round_trip_ms").asDouble() > 0);
        });
  }

  @Test
  void onlyWantedEventsCrossAndOnceForAllQueues() throws Exception {
    everywhere("md.hr", "topic");
    subscribe(two, "hired", "md.hr", "*.hired");
    subscribe(two, "staff", "md.hr", "staff.#");
    settle();
    long toTwo = sent(dc1, "dc2");
    long toThree = sent(dc1, "dc3");
    List<String> returned = new CopyOnWriteArrayList<>();
    one.addReturnListener(back -> returned.add(back.getRoutingKey()));

    one.confirmSelect();
    one.basicPublish("md.hr", "staff.hired", true, PERSISTENT, new byte[0]);
    one.basicPublish("md.hr", "guest.left", true, PERSISTENT, new byte[0]);
    one.waitForConfirmsOrDie();
    settle();
    two.queueDelete("staff");
    two.queueUnbind("hired", "md.hr", "*.hired");
    settle();
    publish(one, "md.hr", "staff.hired", PERSISTENT, "late");
    settle();

    assertThat(returned).containsExactly("guest.left");
    assertThat(drain(two, "hired")).containsExactly("");
    assertThat(sent(dc1, "dc2") - toTwo).isEqualTo(1);
    assertThat(sent(dc1, "dc3") - toThree).isZero();
  }

  @Test
  void everyTypeOfExchangeCrosses() throws Exception {
    for (String type : List.of("direct", "fanout", "headers", "x-consistent-hash")) {
      everywhere("md." + type, type);
      two.queueDeclare(type, true, false, false, Map.of());
      two.queueBind(type, "md." + type, "1", Map.of("land", "fr"));
    }
    subscribe(one, "hashed here", "md.x-consistent-hash", "1");
    for (Channel site : List.of(one, two)) {
      site.exchangeDeclare(
          "md.later", "x-delayed-message", true, false, Map.of("x-delayed-type", "fanout"));
    }
    subscribe(two, "later", "md.later", "");
    settle();

    for (String type : List.of("direct", "fanout", "headers", "x-consistent-hash")) {
      publish(one, "md." + type, "1", headers(Map.of("land", "fr")), "a");
      publish(one, "md." + type, "2", headers(Map.of("land", "de")), "b");
    }
    publish(one, "md.later", "", headers(Map.of("x-delay", 50)), "a");
    awaitReady(two, "later", 1);
    settle();

    assertThat(drain(two, "direct")).containsExactly("a");
    assertThat(drain(two, "headers")).containsExactly("a");
    assertThat(drain(two, "fanout")).containsExactly("a", "b");
    assertThat(drain(two, "x-consistent-hash")).containsExactly("a", "b");
    assertThat(drain(one, "hashed here")).containsExactly("a", "b");
    assertThat(drain(two, "later")).containsExactly("a");
  }

  @Test
  void chainsOfExchangesNeitherRelayNorDouble() throws Exception {
    everywhere("md.first", "fanout");
    everywhere("md.second", "fanout");
    for (Channel site : List.of(one, two, three)) {
      site.exchangeBind("md.second", "md.first", "");
      subscribe(site, "chained", "md.second", "");
    }
    one.exchangeDeclare("local", "direct", true, false, Map.of("alternate-exchange", "md.first"));
    settle();

    publish(one, "local", "k", PERSISTENT, "a");
    publish(two, "md.first", "k", PERSISTENT, "b");
    settle();

    for (Channel site : List.of(one, two, three)) {
      assertThat(drain(site, "chained")).containsExactlyInAnyOrder("a", "b");
    }
  }

  @Test
  void anExchangeMayBeDeclaredLaterAndItsAlternateGetsOnlyWhatNoSiteWants() throws Exception {
    two.exchangeDeclare("md.new", "direct", true);
    subscribe(two, "new", "md.new", "wanted");
    settle();

    one.exchangeDeclare("rest", "fanout", true);
    subscribe(one, "rest", "rest", "");
    one.exchangeDeclare("md.new", "direct", true, false, Map.of("alternate-exchange", "rest"));
    publish(one, "md.new", "wanted", PERSISTENT, "a");
    publish(one, "md.new", "other", PERSISTENT, "b");
    settle();

    assertThat(drain(two, "new")).containsExactly("a");
    assertThat(drain(one, "rest")).containsExactly("b");
  }

  @Test
  void hiddenKeysRouteAndAPublisherCannotChooseOtherExchanges() throws Exception {
    everywhere("md.bcc", "direct");
    everywhere("md.secret", "fanout");
    subscribe(one, "bcc", "md.bcc", "hidden");
    subscribe(one, "secret", "md.secret", "");
    settle();

    Map<String, Object> forged = Map.of("exchanges", List.of("md.secret"));
    publish(two, "md.bcc", "k", headers(Map.of("BCC", List.of("hidden"), "n", 1)), "a");
    publish(two, "md.bcc", "hidden", headers(Map.of("x-warren-mesh", forged)), "b");
    publish(two, "md.bcc", "hidden", new BasicProperties.Builder().userId("guest").build(), "c");
    settle();

    GetResponse first = one.basicGet("bcc", true);
    assertThat(first.getEnvelope().getRoutingKey()).isEqualTo("k");
    assertThat(first.getProps().getHeaders()).isEqualTo(Map.of("n", 1));
    assertThat(one.basicGet("bcc", true).getProps().getHeaders()).isNull();
    assertThat(one.basicGet("bcc", true).getProps().getUserId()).isNull();
    assertThat(drain(one, "secret")).isEmpty();
  }

  @Test
  void thousandsOfSubscriptionsPropagate() throws Exception {
    everywhere("md.many", "direct");
    two.queueDeclare("many", false, true, false, Map.of());
    for (int i = 0; i < 2_000; i++) {
      two.queueBindNoWait("many", "md.many", "customer." + i, Map.of());
    }
    two.queueBind("many", "md.many", "last");
    settle();

    one.confirmSelect();
    for (int i = 0; i < 2_100; i++) {
      one.basicPublish("md.many", "customer." + i, null, new byte[0]);
    }
    one.waitForConfirmsOrDie();
    settle();

    assertThat(two.messageCount("many")).isEqualTo(2_000);
  }

  @Test
  void aMissingLinkIsReportedAndNothingIsRelayed() throws Exception {
    everywhere("md.gap", "fanout");
    subscribe(one, "gap", "md.gap", "");
    subscribe(three, "gap", "md.gap", "");
    settle();

    dc3.api().delete("/api/mesh/%2F/dc2").expect(204);
    eventually(() -> assertThat(peer(dc2, "/", "dc3").path("state").asText()).isEqualTo("down"));
    dc2.api().delete("/api/mesh/%2F/dc3").expect(204);
    eventually(
        () ->
            assertThat(dc1.api().read("/api/mesh").path("missing"))
                .hasToString("[[\"dc2\",\"dc3\"]]"));
    eventually(
        () -> assertThat(dc1.api().get(HEALTH).expect(503).reason()).contains("dc2 and dc3"));
    publish(two, "md.gap", "", PERSISTENT, "a");
    awaitReady(one, "gap", 1);
    linkDc3ToDc2();

    assertThat(drain(three, "gap")).isEmpty();
  }

  @Test
  void nothingIsLostOrDoubledByCutsOutagesAndCrashes() throws Exception {
    everywhere("md.load", "direct");
    subscribe(one, "to one", "md.load", "one");
    subscribe(two, "to two", "md.load", "two");
    subscribe(one, "meanwhile", "md.load", "old");
    settle();
    Checker atOne = new Checker();
    Checker atTwo = new Checker();

    try (var fromOne = NumberedPublisher.start(dc1.broker(), "md.load", "two", List.of(atTwo));
        var fromTwo = NumberedPublisher.start(dc2.broker(), "md.load", "one", List.of(atOne))) {
      for (boolean requests : List.of(true, false)) {
        Meshes.settle(dc2);
        wan.swallow(requests, !requests);
        fromOne.awaitProgress();
        wan.swallow(false, false);
        wan.cut();
      }
      Meshes.settle(dc2);
      // Each site restarts alone, and stores for the other from what it remembers.
      dc2.kill();
      one.queueUnbind("meanwhile", "md.load", "old");
      one.queueBind("meanwhile", "md.load", "new");
      dc1.kill();
      dc1.start();
      fromOne.awaitProgress();
      eventually(
          () -> {
            JsonNode away = peer(dc1, "/", "dc2");
            assertThat(away.path("state").asText()).isEqualTo("down");
            assertThat(away.at("/out/backlog").asLong()).isGreaterThan(200);
          });
      assertThat(dc1.api().get(HEALTH).expect(503).reason()).contains("dc2");
      dc2.start();
      fromTwo.awaitProgress();
    }
    settle();

    CheckedConsumer.audit(dc1.broker(), "to one", atOne);
    CheckedConsumer.audit(dc2.broker(), "to two", atTwo);
    assertThat(atOne.faults()).isEqualTo(Checker.Faults.NONE);
    assertThat(atTwo.faults()).isEqualTo(Checker.Faults.NONE);
    disconnect();
    connect();
    long before = sent(dc2, "dc1");
    publish(two, "md.load", "old", PERSISTENT, "old");
    publish(two, "md.load", "new", PERSISTENT, "new");
    settle();
    assertThat(drain(one, "meanwhile")).containsExactly("new");
    assertThat(sent(dc2, "dc1") - before).isEqualTo(1);
  }
}
