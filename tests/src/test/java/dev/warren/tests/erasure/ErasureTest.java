package dev.warren.tests.erasure;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.Sites;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import dev.warren.tests.streams.Streams;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@WarrenOnly
class ErasureTest {
  @RegisterExtension static final Sites SITES = new Sites();
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  private static final String KEY = "person-4711";

  @Test
  void aKeyLeavesEveryKindOfQueueAndEveryFile() throws Exception {
    WarrenProcess node = SITES.named("dc1").withSettings("storage.shards = 2").start();
    node.api().put("/api/vhosts/%2F", "{\"tracing\": true}");
    Connection connection = node.connect();
    Channel channel = connection.createChannel();
    channel.exchangeDeclare("hr", "x-recent-history", true);
    channel.exchangeDeclare(
        "later", "x-delayed-message", true, false, Map.of("x-delayed-type", "fanout"));
    Map<String, Map<String, Object>> queues =
        Map.of(
            "plain", Map.of(),
            "held", Map.of("x-queue-type", "quorum"),
            "consumed", Map.of(),
            "stream", Map.of("x-queue-type", "stream"),
            "expiring",
                Map.of(
                    "x-message-ttl",
                    0,
                    "x-dead-letter-exchange",
                    "",
                    "x-dead-letter-routing-key",
                    "dead"),
            "lost", Map.of("x-message-ttl", 0, "x-dead-letter-exchange", "missing"));
    channel.queueDeclare("dead", true, false, false, Map.of());
    channel.queueDeclare("traces", true, false, false, Map.of());
    channel.queueBind("traces", "amq.rabbitmq.trace", "publish.hr");
    for (var queue : queues.entrySet()) {
      channel.queueDeclare(queue.getKey(), true, false, false, queue.getValue());
      channel.queueBind(queue.getKey(), "hr", "");
    }
    Erasing.publish(channel, "hr", "", "other", "first");
    Erasing.publish(channel, "hr", "", KEY, "confidential");
    Erasing.publish(channel, "hr", "", "other", "second");
    Erasing.publish(channel, "", "consumed", KEY, "confidential".repeat(100_000));
    Messages.publish(
        channel,
        "later",
        "",
        Messages.PERSISTENT.builder().headers(Map.of("id", KEY, "x-delay", 600_000)).build(),
        "confidential");
    assertThat(Messages.drain(channel, "consumed")).hasSize(4);
    Channel holder = connection.createChannel();
    Inbox.manualAck(holder, "held").nextBodies(3);
    Messages.awaitReady(channel, "dead", 3);
    eventually(
        () ->
            assertThat(node.api().get("/api/queues/%2F/amq.parked").text())
                .contains("\"messages\":3"));

    List<String> expected =
        Stream.of("amq.parked", "dead", "held", "hr", "later", "plain", "stream", "traces")
            .map(queue -> "dc1 " + queue + " 1")
            .toList();
    assertThat(Erasing.counts(Erasing.dryRun(node, KEY))).isEqualTo(expected);
    String receipt = Erasing.begin(node, KEY);
    Erasing.publish(channel, "", "plain", "other", "third");
    assertThat(Erasing.counts(Erasing.awaitDone(node, receipt))).isEqualTo(expected);
    Erasing.assertGone(node, "confidential", KEY);

    Erasing.publish(channel, "", "plain", KEY, "afterwards");
    holder.close();
    assertThat(Messages.drain(channel, "held")).containsExactly("first", "second");
    node.kill();
    node.start();
    assertThat(Erasing.counts(node.api().read(receipt))).isEqualTo(expected);
    try (Connection again = node.connect()) {
      Channel next = again.createChannel();
      assertThat(Messages.drain(next, "plain"))
          .containsExactly("first", "second", "third", "afterwards");
      Erasing.publish(next, "", "plain", 42, "a number");
    }
    assertThat(Cli.of(node.api()).ok("erase", "42"))
        .contains("is done. Messages erased: 1", "plain");
    assertThat(node.metrics().get("/metrics").text())
        .contains("warren_erasures_running{vhost=\"/\"} 0");
    assertThat(
            node.api()
                .post(Erasing.ROUTE, "{\"header\": \"id\", \"key\": 1.5}")
                .expect(400)
                .reason())
        .contains("'key'");
    node.api().get(Erasing.ROUTE + "/nothing").expect(404);
  }

  @Test
  void aNodeThatIsAwayErasesWhenItReturnsAlsoFromWhatItSetsAside(@TempDir Path directory)
      throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3).start();
    WarrenProcess away = cluster.node(2);
    try (Connection connection = cluster.node(1).connect()) {
      Channel channel = connection.createChannel();
      channel.queueDeclare("payroll", true, false, false, Map.of("x-queue-type", "quorum"));
      Erasing.publish(channel, "", "payroll", "other", "first");
      Erasing.publish(channel, "", "payroll", KEY, "confidential");
      eventually(
          () -> assertThat(Streams.filesWith(away.dataDirectory(), "confidential")).isNotEmpty());
      away.kill();

      String receipt = Erasing.begin(cluster.node(3), KEY);
      Erasing.publish(channel, "", "payroll", KEY, "afterwards");
      eventually(
          () ->
              assertThat(
                      cluster
                          .node(1)
                          .api()
                          .read(receipt)
                          .path("outstanding")
                          .findValuesAsText("node"))
                  .containsExactly("n2"));
      Erasing.assertGone(cluster.node(1), "confidential");
      Erasing.assertGone(cluster.node(3), "confidential");

      away.start();
      assertThat(Erasing.awaitDone(cluster.node(1), receipt).path("messages").asInt()).isEqualTo(1);
      Erasing.assertGone(away, "confidential");
      assertThat(Messages.drain(channel, "payroll")).containsExactly("first", "afterwards");

      Erasing.publish(channel, "", "payroll", "ann", "private" + ".".repeat(1 << 20));
      Erasing.publish(channel, "", "payroll", "ben", "classified");
      Erasing.publish(channel, "", "payroll", "other", "unrelated");
    }
    eventually(() -> assertThat(Streams.filesWith(away.dataDirectory(), "unrelated")).isNotEmpty());
    away.kill();
    Files.writeString(away.dataDirectory().resolve("cluster/identity/checkpoint"), "damaged");
    away.start();
    Erasing.awaitDone(away, Erasing.begin(away, "ann"));
    Erasing.assertGone(away, "private", "........");
    assertThat(Erasing.awaitDone(away, Erasing.begin(away, "ben")).findValuesAsText("kind"))
        .contains("set-aside files");
    Erasing.assertGone(away, "classified");
    try (Stream<Path> entries = Files.list(away.dataDirectory())) {
      Path aside =
          entries.filter(each -> each.toString().contains("damaged-")).findAny().orElseThrow();
      Path salvaged = directory.resolve("salvaged");
      new Cli()
          .ok("journal", "salvage", "--data-dir", aside.toString(), "--to", salvaged.toString());
      assertThat(Streams.filesWith(salvaged, "unrelated")).isNotEmpty();
    }
  }

  @Test
  void theReceiptWaitsForAStandbyThatIsAway(
      WarrenProcess primary, WarrenProcess standby, @TempDir Path directory) throws Exception {
    primary.start();
    standby
        .withSettings("standby.of = amqp://guest:guest@127.0.0.1:" + primary.port() + "/")
        .launch();
    try (Connection connection = primary.connect()) {
      Channel channel = connection.createChannel();
      channel.queueDeclare("payroll", true, false, false, Map.of());
      Erasing.publish(channel, "", "payroll", KEY, "confidential");
      Erasing.publish(channel, "", "payroll", "other", "unrelated");
    }
    eventually(
        () -> assertThat(Streams.filesWith(standby.dataDirectory(), "unrelated")).isNotEmpty());
    eventually(() -> assertThat(primary.api().get("/api/standby").text()).contains("following"));
    standby.kill();
    Cli cli = Cli.of(primary.api());
    String backup = directory.resolve("backup").toString();
    cli.ok("backup", "create", backup);
    String receipt = Erasing.begin(primary, KEY);

    // A restore must not wait for the standby.
    Path receipts =
        Files.writeString(
            directory.resolve("erasures.json"),
            "\uFEFF" + primary.api().get("/api/erasures").text() + "\r\n");
    Path restored = directory.resolve("restored");
    assertThat(
            cli.ok(
                "backup",
                "restore",
                backup,
                "--data-dir",
                restored.toString(),
                "--erasures",
                receipts.toString()))
        .contains("Erasures applied again: 1");
    assertThat(Streams.filesWith(restored, "confidential")).isEmpty();
    assertThat(Streams.filesWith(restored, "unrelated")).isNotEmpty();

    eventually(
        () -> assertThat(primary.api().get(receipt).text()).contains("waits for the standby"));
    standby.launch();
    Erasing.awaitDone(primary, receipt);
    Erasing.assertGone(standby, "confidential", KEY);
    assertThat(Streams.filesWith(standby.dataDirectory(), "unrelated")).isNotEmpty();
  }

  @Test
  void anOpenTransactionLosesTheKey(WarrenProcess node) throws Exception {
    try (Connection connection = node.start().connect()) {
      Channel channel = connection.createChannel();
      channel.queueDeclare("payroll", true, false, false, Map.of());
      channel.txSelect();
      var keyed = Messages.PERSISTENT.builder().headers(Map.of("id", KEY)).build();
      channel.basicPublish("", "payroll", keyed, Messages.bytes("confidential"));
      channel.basicPublish("", "payroll", Messages.PERSISTENT, Messages.bytes("unrelated"));
      channel.queueDeclarePassive("payroll");

      Erasing.awaitDone(node, Erasing.begin(node, KEY));

      channel.basicPublish("", "payroll", keyed, Messages.bytes("afterwards"));
      channel.txCommit();
      assertThat(Messages.drain(connection.createChannel(), "payroll"))
          .containsExactly("unrelated", "afterwards");
      Erasing.assertGone(node, "confidential");
    }
  }

  @Test
  void aBlockedShovelSkipsWhatItHolds(WarrenProcess node) throws Exception {
    try (Connection connection = node.start().connect()) {
      Channel channel = connection.createChannel();
      channel.queueDeclare("from", true, false, false, Map.of());
      channel.queueDeclare(
          "to", true, false, false, Map.of("x-max-length", 1, "x-overflow", "reject-publish"));
      Erasing.publish(channel, "", "from", "other", "first");
      Erasing.publish(channel, "", "from", KEY, "confidential");
      Erasing.publish(channel, "", "from", "other", "second");
      node.api()
          .put(
              "/api/parameters/shovel/%2F/s",
              "{'value': {'src-uri': 'amqp://', 'src-queue': 'from', 'dest-uri': 'amqp://', 'dest-queue': 'to'}}"
                  .replace('\'', '"'))
          .expect(201);
      Messages.awaitReady(channel, "to", 1);
      Messages.awaitReady(channel, "from", 0);

      Erasing.awaitDone(node, Erasing.begin(node, KEY));
      assertThat(Inbox.autoAck(channel, "to").nextBodies(2)).containsExactly("first", "second");
      Erasing.assertGone(node, "confidential");
    }
  }
}
