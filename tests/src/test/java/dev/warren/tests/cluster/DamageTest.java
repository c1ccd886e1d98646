package dev.warren.tests.cluster;

import static dev.warren.tests.harness.Waiting.eventually;
import static dev.warren.tests.streams.Streams.filesWith;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every node's log is damaged at once, as after a power cut to the whole site. */
@WarrenOnly
class DamageTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  /** Each has pages of its own, and its name in the middle of them. */
  private static final String[] BODIES =
      IntStream.range(0, 6)
          .mapToObj(i -> ".".repeat(9_000) + name(i) + ".".repeat(9_000))
          .toArray(String[]::new);

  private static String name(int number) {
    return "message-" + number;
  }

  private static void sendAndKillAll(WarrenCluster cluster) throws Exception {
    Channel channel = cluster.node(1).connect().createChannel();
    channel.queueDeclare("kept", true, false, false, null);
    for (String body : BODIES) {
      Messages.send(channel, "kept", body);
    }
    for (WarrenProcess node : cluster.nodes()) {
      eventually(
          () -> assertThat(filesWith(node.dataDirectory(), name(BODIES.length - 1))).isNotEmpty());
    }
    cluster.nodes().forEach(WarrenProcess::kill);
  }

  @Test
  void eachPartIsMendedFromAPeerThatHasItAndAPartThatNoneHasIsWaitedFor() throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3).start();
    sendAndKillAll(cluster);
    for (int node = 1; node <= 3; node++) {
      assertThat(JournalFiles.zeroThePageOf(cluster.node(node), name(1 + node))).isEqualTo(1);
    }
    cluster.start();
    Channel channel = cluster.node(2).connect().createChannel();
    assertThat(Inbox.manualAck(channel, "kept").nextBodies(BODIES.length)).containsExactly(BODIES);
    for (WarrenProcess node : cluster.nodes()) {
      eventually(() -> assertThat(node.output()).contains("is repaired\n"));
    }

    cluster.nodes().forEach(WarrenProcess::kill);
    for (WarrenProcess node : cluster.nodes()) {
      assertThat(JournalFiles.zeroThePageOf(node, name(3))).isPositive();
    }
    cluster.start();
    for (WarrenProcess node : cluster.nodes()) {
      eventually(
          () -> assertThat(node.output()).contains("no node that answers has the missing part"));
      assertThat(node.output()).doesNotContain("Leading the queues", "Founding a cluster");
    }
  }
}
