package dev.warren.tests.cluster;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.nio.file.Files;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@WarrenOnly
class FoundingTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  @Test
  void formerMembersWhoseDataIsAllDamagedFoundNoEmptyCluster() throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3).start();
    for (WarrenProcess node : cluster.nodes()) {
      node.kill();
      Files.writeString(node.dataDirectory().resolve("cluster/identity/checkpoint"), "damaged");
    }

    for (WarrenProcess node : cluster.nodes()) {
      node.launch();
    }

    for (WarrenProcess node : cluster.nodes()) {
      eventually()
          .atMost(Duration.ofMinutes(1))
          .until(
              () -> node.output().contains("Waiting for a node that still has the cluster's data"));
      assertThat(node.output()).doesNotContain("Founding a cluster");
      assertThat(node.dataDirectory().resolve("cluster")).doesNotExist();
    }
  }
}
