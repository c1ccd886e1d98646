package dev.warren.tests.cluster;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.nio.charset.StandardCharsets;
import java.util.List;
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
  void aSingleNodeBringsItsDataIntoACluster(WarrenProcess single) throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3);
    fill(single.withDataDirectory(cluster.node(2).dataDirectory()).start());
    single.kill();

    cluster.start();
    assertFilled(cluster.node(3));

    assertThat(cluster.node(2).terminate()).isZero();
    assertThat(single.launch().awaitExit()).isEqualTo(1);
    assertThat(single.output()).contains("belongs to a member of a cluster");
    try (Connection connection = cluster.node(1).connect()) {
      Messages.awaitReady(connection.createChannel(), "c", BODIES.length + 1);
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
