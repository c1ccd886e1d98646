package dev.warren.tests.standby;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.erasure.Erasing;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.Proxy;
import dev.warren.tests.harness.Waiting;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import dev.warren.tests.shovels.TestShovel;
import dev.warren.tests.tls.Identity;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A primary and its standby as real processes, with 50 ms of round trip between them. */
@WarrenOnly
class StandbyTest {
  @RegisterExtension final Clusters clusters = new Clusters();

  @TempDir Path directory;

  private String encryption() throws IOException {
    return "storage.encryption.key_file = "
        + Files.writeString(directory.resolve("key"), "k".repeat(42) + "A=");
  }

  private static Proxy lineTo(int port) throws IOException {
    Proxy line = new Proxy(port);
    line.delay(Duration.ofMillis(25));
    return line;
  }

  private static String standbyOf(int port) {
    return "standby.of = amqp://guest:guest@127.0.0.1:" + port + "/";
  }

  /** Waits until a standby has all that its primary has now. */
  private static void awaitCaughtUp(WarrenProcess standby) {
    long nowMs = System.currentTimeMillis();
    Waiting.eventually(
        () -> {
          long askedMs = System.currentTimeMillis();
          JsonNode status = standby.api().read("/api/standby");
          assertThat(status.path("role").asText() + " " + status.path("state").asText())
              .as(status.toString())
              .isEqualTo("standby following");
          assertThat(askedMs - status.path("lag_ms").asLong()).isGreaterThan(nowMs);
        });
  }

  private static void send(WarrenProcess site, String... bodies) throws Exception {
    try (Connection connection = site.connect()) {
      Channel channel = connection.createChannel();
      channel.queueDeclare("payroll", true, false, false, Map.of("x-dedup-window", 600_000));
      Messages.send(channel, "payroll", bodies);
    }
  }

  private static void shovel(WarrenProcess site, String body, int total) throws Exception {
    try (Connection connection = site.connect()) {
      Channel channel = connection.createChannel();
      Messages.send(channel, "a", body);
      Messages.awaitReady(channel, "b", total);
    }
  }

  private static List<String> drain(WarrenProcess site, String queue) throws Exception {
    try (Connection connection = site.connect()) {
      return Messages.drain(connection.createChannel(), queue);
    }
  }

  private static void assertRefusesClients(WarrenProcess site) {
    assertThatThrownBy(site::connect).hasStackTraceContaining("this site is a standby");
    assertThat(site.api().put("/api/queues/%2F/other", "{}").status()).isEqualTo(503);
  }

  @Test
  void carriesOnAfterThePrimaryIsLostAndKeepsWhatOnlyThatHad(
      WarrenProcess primary, WarrenProcess standby) throws Exception {
    Identity root = Identity.root("CN=Root");
    Identity server = root.issue("CN=primary");
    Path trusted = Files.writeString(directory.resolve("ca.pem"), root.certificatePem());
    int tlsPort = WarrenProcess.freePort();
    primary
        .withSettings(
            "listeners.ssl.1 = 127.0.0.1:" + tlsPort,
            "ssl_options.certfile = "
                + Files.writeString(directory.resolve("cert.pem"), server.certificatePem()),
            "ssl_options.keyfile = "
                + Files.writeString(directory.resolve("key.pem"), server.keyPem()))
        .start();
    try (Proxy line = lineTo(tlsPort)) {
      standby
          .withSettings(
              encryption(),
              "standby.of = amqps://guest:guest@127.0.0.1:%d/?cacertfile=%s"
                  .formatted(line.port(), trusted))
          .launch();
      new TestShovel(primary.api(), "out")
          .define(
              "'src-uri': '%s', 'src-queue': 'a', 'dest-uri': '%s', 'dest-queue': 'b'",
              TestShovel.LOCAL, TestShovel.LOCAL)
          .await("state", "running");
      shovel(primary, "before", 1);
      send(primary, "acknowledged", "one");
      primary
          .api()
          .put("/api/users/hr", "{\"password\": \"a long secret\", \"tags\": \"monitoring\"}");
      standby.awaitPortOrExit();
      awaitCaughtUp(standby);
      assertRefusesClients(standby);
      assertThat(standby.metrics().get("/metrics").text()).contains("warren_standby_following{");

      standby.kill();
      BasicProperties two = Messages.PERSISTENT.builder().messageId("two").build();
      try (Connection connection = primary.connect()) {
        Channel channel = connection.createChannel();
        channel.basicGet("payroll", true);
        channel.confirmSelect();
        channel.basicPublish("", "payroll", two, Messages.bytes("two"));
        channel.waitForConfirmsOrDie();
      }
      Waiting.eventually(
          () ->
              assertThat(primary.api().get("/api/health/checks/standby").status()).isEqualTo(503));
      standby.start();
      awaitCaughtUp(standby);

      line.reject(true);
      try (Connection connection = primary.connect()) {
        Erasing.publish(connection.createChannel(), "", "payroll", "4711", "only at the primary");
      }
      primary.api().put("/api/queues/%2F/late", "{\"durable\": true}").expect(201);
      primary
          .api()
          .post("/api/bindings/%2F/e/amq.topic/q/late", "{\"routing_key\": \"k\"}")
          .expect(201);
      primary.kill();
      Cli.of(standby.api()).ok("standby", "promote");
      assertThat(standby.api().as("hr", "a long secret").read("/api/standby").path("role").asText())
          .isEqualTo("primary");
      standby.kill();
      primary.launch();
      standby.start();
      try (Connection connection = standby.connect()) {
        connection.createChannel().basicPublish("", "payroll", two, Messages.bytes("two again"));
      }
      assertThat(drain(standby, "payroll")).containsExactly("one", "two");
      shovel(standby, "after", 2);
      assertThat(drain(standby, "b")).containsExactly("before", "after");

      primary.awaitPortOrExit();
      line.reject(false);
      awaitCaughtUp(primary);
      assertRefusesClients(primary);
      assertThat(
              primary
                  .api()
                  .post(
                      "/api/queues/%2F/amq.kept.2.payroll/get",
                      "{\"count\": 9, \"ackmode\": \"ack_requeue_true\", \"encoding\": \"auto\"}")
                  .text())
          .contains("only at the primary")
          .doesNotContain("\"two\"");

      assertThat(primary.api().read("/api/standby").path("kept_definitions").asInt()).isEqualTo(2);
      assertThat(primary.api().read("/api/standby").path("kept_queues").asInt()).isOne();
      String kept = Cli.of(primary.api()).ok("standby", "kept-definitions", "--discard");
      standby.api().post("/api/definitions", kept).expect(204);
      assertThat(standby.api().get("/api/queues/%2F/late/bindings").text()).contains("amq.topic");
      assertThat(primary.api().read("/api/standby").path("kept_definitions").asInt()).isZero();
      Erasing.awaitDone(standby, Erasing.begin(standby, "4711"));
      Erasing.assertGone(primary, "only at the primary");
    }
  }

  @Test
  void aClusterFollowsANodeAndLeadsItAfterASwitchover(WarrenProcess single) throws Exception {
    try (Proxy line = lineTo(single.withSettings(encryption()).launch().port())) {
      WarrenCluster cluster = clusters.of(3);
      cluster.nodes().forEach(node -> node.withSettings(standbyOf(line.port())));
      cluster.start();
      single.awaitPortOrExit();
      send(single, "one");
      awaitCaughtUp(cluster.node(2));

      cluster.nodes().forEach(cluster::awaitVotes);

      try (Connection connection = single.connect()) {
        Channel channel = connection.createChannel();
        channel.queueDeclare("brief", true, false, false, Map.of());
        Erasing.publish(channel, "", "brief", "4711", "in a deleted queue");
        awaitCaughtUp(cluster.node(2));
        channel.queueDelete("brief");
      }
      Erasing.awaitDone(single, Erasing.begin(single, "4711"));
      for (WarrenProcess node : cluster.nodes()) {
        Erasing.assertGone(node, "in a deleted queue");
      }

      cluster.node(1).kill();
      String large = "x".repeat(5 << 20);
      send(single, large);
      awaitCaughtUp(cluster.node(3));
      send(single, "last");
      assertThat(cluster.node(3).api().post("/api/standby/switchover", "").text())
          .contains("\"role\":\"primary\"");
      assertRefusesClients(single);

      send(cluster.node(3), "from the cluster");
      awaitCaughtUp(single);
      Waiting.eventually(
          () ->
              assertThat(cluster.node(3).api().read("/api/standby").path("state").asText())
                  .isEqualTo("following"));
      assertThat(cluster.node(3).api().post("/api/standby/switchover", "").text())
          .contains("\"role\":\"standby\"");
      assertThat(drain(single, "payroll").equals(List.of("one", large, "last", "from the cluster")))
          .isTrue();
    }
  }
}
