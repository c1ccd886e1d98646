package dev.warren.tests.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@WarrenOnly
class PlacementTest {
  @Test
  void idleQueuesSpreadOverAsManyGroupsAsANodeHasShards() throws Exception {
    try (WarrenCluster cluster = WarrenCluster.of(3)) {
      cluster.nodes().forEach(node -> node.withSettings("storage.shards = 2"));
      try (Connection connection = cluster.start().node(1).connect()) {
        Channel channel = connection.createChannel();
        for (int i = 0; i < 70; i++) {
          channel.queueDeclare("q" + i, true, false, false, null);
        }
      }
      try (Stream<Path> groups =
          Files.list(cluster.node(1).dataDirectory().resolve("cluster/groups"))) {
        assertThat(groups).as("the topology's group and two for queues").hasSize(3);
      }
    }
  }
}
