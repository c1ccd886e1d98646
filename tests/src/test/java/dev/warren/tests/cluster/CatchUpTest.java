package dev.warren.tests.cluster;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@WarrenOnly
class CatchUpTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  private static final String MISSED = "the-first-that-it-missed";
  private static final int MEGABYTES = Integer.getInteger("catchup.megabytes", 220);

  private static byte[] megabyte(int number) {
    return Messages.randomBytes(1 << 20, number);
  }

  /** Enough that both the queue's group and the topology's drop the start of their logs. */
  private static void writeMuch(Channel channel) throws Exception {
    channel.exchangeDeclare(MISSED, "fanout", true);
    Messages.send(channel, "backlog", MISSED);
    for (int i = 0; i < MEGABYTES; i++) {
      channel.basicPublish("", "backlog", Messages.PERSISTENT, megabyte(i));
      if (i < 200) {
        channel.exchangeDeclare("large", "fanout", true, false, Map.of("a", "a".repeat(100_000)));
        channel.exchangeDelete("large");
        channel.exchangeDeclare("large", "fanout", true, false, Map.of("b", "b".repeat(100_000)));
        channel.exchangeDelete("large");
      }
    }
    channel.waitForConfirmsOrDie();
  }

  private static void awaitCopies(WarrenProcess node) {
    eventually()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> assertThat(node.output()).contains("Copied group topology", "Copied group +"));
  }

  @Test
  void nodesThatTheLogNoLongerReachesCopyTheirPeersFiles() throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3).start();
    try (Connection connection = cluster.node(1).connect()) {
      Channel channel = connection.createChannel();
      channel.queueDeclare("backlog", true, false, false, null);
      Messages.send(channel, "backlog", "seen");
      assertThat(cluster.node(3).terminate()).isZero();
      writeMuch(channel);
    }

    // The queue's leader goes in the middle of the copy, or just after it.
    WarrenProcess away = cluster.node(3).start();
    eventually(() -> assertThat(away.output()).containsPattern("MB of group \\+"));
    assertThat(cluster.node(1).terminate()).isZero();
    awaitCopies(away);

    cluster.node(1).wipe();
    cluster.start(List.of(cluster.node(1)));
    awaitCopies(cluster.node(1));
    cluster.awaitVotes(cluster.node(1));
    cluster.node(2).kill();

    try (Connection connection = cluster.node(1).connect()) {
      Channel channel = connection.createChannel();
      channel.exchangeDeclarePassive(MISSED);
      assertThat(channel.basicGet("backlog", true).getBody()).asString().isEqualTo("seen");
      assertThat(channel.basicGet("backlog", true).getBody()).asString().isEqualTo(MISSED);
      for (int i = 0; i < MEGABYTES; i++) {
        assertThat(channel.basicGet("backlog", true).getBody()).isEqualTo(megabyte(i));
      }
      assertThat(channel.basicGet("backlog", true)).isNull();
    }
  }
}
