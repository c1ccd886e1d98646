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
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@WarrenOnly
class MoveTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  private static final String POLICIES =
      """
      {"policies": [
        {"vhost": "/", "name": "all", "pattern": "-[01]$", "definition": {"ha-mode": "all"}},
        {"vhost": "/", "name": "named", "pattern": "-2$",
         "definition": {"ha-mode": "nodes", "ha-params": ["n4", "n2", "n1"]}},
        {"vhost": "/", "name": "alone", "pattern": "^alone$",
         "definition": {"ha-mode": "exactly", "ha-params": 1}}]}
      """;

  private static void awaitOutput(WarrenProcess node, String pattern) {
    eventually()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertThat(node.output()).containsPattern(pattern));
  }

  private static WarrenProcess newcomerWithPolicies(WarrenCluster cluster, Path directory)
      throws IOException {
    Path file = Files.writeString(directory.resolve("policies.json"), POLICIES);
    return cluster.newcomer(WarrenCluster.SECRET).withSettings("load_definitions = " + file);
  }

  @Test
  void policiesMoveLiveQueuesOntoANewNodeWhileAnotherIsKilled(@TempDir Path directory)
      throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3).start();
    try (Connection connection = cluster.node(3).connect();
        var traffic = new Traffic(cluster.nodes(), 0.3)) {
      Channel channel = connection.createChannel();
      channel.queueDeclare("alone", true, false, false, Map.of());
      Messages.send(channel, "alone", "before");
      traffic.awaitProgress(cluster.nodes());

      WarrenProcess fourth = newcomerWithPolicies(cluster, directory).launch();
      awaitOutput(cluster.node(1), "Leading the queues of group \\S*n4");
      cluster.node(1).kill();
      traffic.awaitProgress(cluster.nodes().subList(1, 3));
      cluster.node(1).start();
      cluster.awaitVotes(fourth);
      Messages.send(channel, "alone", "after");

      traffic.finishAndCheck();
      assertThat(Messages.drain(channel, "alone")).containsExactly("before", "after");
    }
  }
}
