package dev.warren.launcher.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.warren.cluster.ClusterOptions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ClusteringTest extends OnFiles {
  private static final String RABBITS =
      """
      cluster_formation.classic_config.nodes.1 = rabbit@a.example
      cluster_formation.classic_config.nodes.2 = rabbit@b.example
      """;

  @Test
  void readsNodesByNameOrAddress() throws IOException {
    Identity identity =
        read("""
            node.name = n2
            cluster.secret = hush
            cluster.nodes.n1 = one.example:25672
            cluster.nodes.n2 = [::1]:25673
            """)
            .identity();
    assertThat(identity.firstNodeName()).isEqualTo("n1");
    assertThat(identity.cluster().orElseThrow().nodes())
        .isEqualTo(
            Map.of(
                "n1",
                InetSocketAddress.createUnresolved("one.example", 25672),
                "n2",
                InetSocketAddress.createUnresolved("::1", 25673)));
    assertThat(identity.toString()).doesNotContain("hush");
  }

  @Test
  void takesRabbitMqsListOfNodes() throws IOException {
    ClusterOptions cluster =
        read(RABBITS + "node.name = b.example\ncluster.secret = hush")
            .identity()
            .cluster()
            .orElseThrow();
    assertThat(cluster.name()).isEqualTo("rabbit@b.example");
    assertThat(cluster.nodes())
        .containsEntry("rabbit@a.example", InetSocketAddress.createUnresolved("a.example", 25672));
  }

  @Test
  void saysAllThatIsMissing() {
    assertThatThrownBy(
            () -> read(RABBITS + "cluster_formation.classic_config.nodes.3 = hare@b.example"))
        .isInstanceOf(SettingsException.class)
        .hasMessageContainingAll(
            "node.name, set to one of",
            "cluster.secret",
            "cluster.nodes.NAME = HOST:PORT",
            "repeats a host");
  }
}
