package dev.warren.tests.pressure;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

@WarrenOnly
class FullMemberTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  @TempDir Path mountPoint;

  @Test
  void aMemberWithAFullDiskBlocksNobodyElseStartsAgainAndCatchesUp() throws Exception {
    try (SmallDisk disk = SmallDisk.tmpfs(mountPoint, 160)) {
      WarrenCluster cluster = CLUSTERS.of(3);
      WarrenProcess full = disk.host(cluster.node(3));
      cluster.start();
      try (Connection first = full.connect()) {
        Channel channel = first.createChannel();
        channel.queueDeclare("q", true, false, false, null);
        Messages.send(channel, "q", "before");
      }
      Channel channel = cluster.node(1).connect().createChannel();

      disk.fill();
      eventually(() -> assertThat(full.output()).contains("Publishers are blocked"));
      Messages.send(channel, "q", "while full");
      full.kill();
      full.start();
      Messages.send(channel, "q", "after its restart");
      disk.unfill();
      cluster.node(2).kill();
      Messages.send(channel, "q", "with its vote");

      assertThat(Messages.drain(channel, "q"))
          .containsExactly("before", "while full", "after its restart", "with its vote");
      full.kill();
    }
  }
}
