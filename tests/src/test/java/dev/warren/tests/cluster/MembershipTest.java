package dev.warren.tests.cluster;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.Subscriber;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@WarrenOnly
class MembershipTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  private static final List<String> QUEUES = List.of("a", "b", "c");
  private static final String[] BODIES =
      IntStream.range(0, 3_000).mapToObj(i -> "m" + i).toArray(String[]::new);

  private static void fill(WarrenProcess node) throws Exception {
    try (Connection connection = node.connect()) {
      Channel channel = connection.createChannel();
      for (String queue : QUEUES) {
        channel.queueDeclare(queue, true, false, false, null);
        Messages.send(channel, queue, BODIES);
      }
    }
  }

  private static void assertFilled(WarrenProcess node) throws Exception {
    try (Connection connection = node.connect()) {
      Channel channel = connection.createChannel();
      for (String queue : QUEUES) {
        Messages.send(channel, queue, "last");
        List<String> bodies = Inbox.manualAck(channel, queue).nextBodies(BODIES.length + 1);
        assertThat(bodies).startsWith(BODIES).endsWith("last");
      }
    }
  }

  @Test
  void aSingleNodesDataEntersAClusterAndOutlastsChangesOfMembers(WarrenProcess single)
      throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3);
    fill(single.withDataDirectory(cluster.node(2).dataDirectory()).start());
    single.kill();

    cluster.start();
    assertFilled(cluster.node(3));
    drainAndRevive(cluster);

    assertThat(cluster.node(2).terminate()).isZero();
    assertThat(single.launch().awaitExit()).isEqualTo(1);
    assertThat(single.output()).contains("belongs to a member of a cluster");
    try (Connection connection = cluster.node(1).connect()) {
      Messages.awaitReady(connection.createChannel(), "c", BODIES.length + 1);
    }
    try (Connection connection = cluster.node(1).connect()) {
      Subscriber events = new Subscriber(connection, "amq.rabbitmq.event", "node.*");
      replaceTwoNodes(cluster);
      List<String> heard = new ArrayList<>();
      while (heard.size() < 3) {
        Subscriber.Heard event = events.next();
        heard.add(event.key() + " " + event.headers().get("node"));
      }
      assertThat(heard)
          .containsExactlyInAnyOrder("node.added n4", "node.deleted n2", "node.deleted n3");
    }
  }

  private static List<String> leaders(WarrenProcess asked) {
    return asked
        .api()
        .read("/api/queues?columns=name,leader")
        .valueStream()
        .filter(queue -> QUEUES.contains(queue.path("name").asText()))
        .flatMap(queue -> queue.findValuesAsText("leader").stream())
        .toList();
  }

  private static void drainAndRevive(WarrenCluster cluster) throws Exception {
    Predicate<List<String>> allLed =
        names -> names.size() == QUEUES.size() && !names.contains("null");
    String leader = eventually().until(() -> leaders(cluster.node(1)), allLed).get(0);
    WarrenProcess drained = cluster.node(Integer.parseInt(leader.substring(1)));
    Connection client = drained.connect();
    Cli cli = Cli.of(drained.api());

    Connection watcher = cluster.node(leader.equals("n1") ? 3 : 1).connect();
    Subscriber events = new Subscriber(watcher, "amq.rabbitmq.event", "maintenance.*");

    cli.ok("cluster", "drain", leader);
    assertThat(events.await("maintenance.draining")).containsEntry("node", leader);
    eventually().until(() -> leaders(drained), allLed.and(names -> !names.contains(leader)));
    eventually().until(() -> !client.isOpen());

    cli.ok("cluster", "revive", leader);

    assertThat(events.await("maintenance.revived")).containsEntry("node", leader);
    watcher.close();
    drained.connect().close();
  }

  /** n2 is down and n3 runs. */
  private static void replaceTwoNodes(WarrenCluster cluster) throws Exception {
    Api api = cluster.node(1).api();
    WarrenProcess fourth = cluster.newcomer(WarrenCluster.SECRET).start();
    Cli.of(api).ok("cluster", "add", "n4", "127.0.0.1:" + cluster.clusterPort(fourth));
    cluster.awaitVotes(fourth);
    String ids = api.read("/api/queues/%2F/a/messages").at("/items/0/id").toString();

    Cli.of(api).ok("cluster", "remove", "n2", "--yes");
    api.delete("/api/nodes/n3").expect(204);
    eventually()
        .atMost(Duration.ofMinutes(2))
        .untilAsserted(
            () -> {
              assertThat(api.read("/api/nodes?columns=name").findValuesAsText("name"))
                  .containsExactly("n1", "n4");
              assertThat(cluster.node(3).isAlive()).isFalse();
            });

    // The queue has moved, so what was seen before names no message.
    String job = "{\"action\":\"delete\",\"ids\":[" + ids + "]}";
    String id = api.post("/api/queues/%2F/a/jobs", job).expect(202).json().path("id").asText();
    eventually().until(() -> api.read("/api/jobs/" + id).path("state").asText().equals("done"));
    try (Connection connection = fourth.connect()) {
      for (String queue : QUEUES) {
        Messages.awaitReady(connection.createChannel(), queue, BODIES.length + 1);
      }
    }
  }

  @Test
  void theLastSurvivorRebuildsTheClusterAndTurnsItsFormerPeersAway() throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3).start();
    WarrenProcess survivor = cluster.node(1);
    // With one node down, every confirm has needed the survivor.
    assertThat(cluster.node(3).terminate()).isZero();
    fill(survivor);
    cluster.node(2).kill();
    survivor.kill();

    Process recovery =
        new ProcessBuilder(
                WarrenProcess.SCRIPT,
                "recover-cluster",
                "--data-dir",
                survivor.dataDirectory().toString())
            .redirectErrorStream(true)
            .start();
    assertThat(recovery.getInputStream())
        .asString(StandardCharsets.UTF_8)
        .contains("Node n1 is now a cluster of its own");
    assertThat(recovery.waitFor()).isZero();
    survivor.start();
    cluster.node(3).launch();
    eventually(
        () ->
            assertThat(survivor.output())
                .contains("Turned node n3 away: its data directory belongs to another cluster"));
    assertThat(cluster.node(3).terminate()).isZero();

    cluster.node(2).wipe();
    assertFilled(cluster.node(2).start());
  }
}
