package dev.warren.launcher.settings;

import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.cluster.ClusterOptions;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DiscoveryKeysTest extends OnFiles {
  private static final String K8S =
      """
      cluster.secret = hush
      cluster_formation.peer_discovery_backend = rabbit_peer_discovery_k8s
      cluster_formation.k8s.host = localhost
      """;

  @TempDir Path folder;

  private ClusterOptions cluster(String text, Map<String, String> environment) throws IOException {
    Path file = Files.writeString(folder.resolve("rabbitmq.conf"), text);
    return Settings.read(file, environment).identity().cluster().orElseThrow();
  }

  @Test
  void needsThreePodsAndLooksForSeven() throws IOException {
    ClusterOptions cluster =
        cluster(K8S, Map.of("RABBITMQ_NODENAME", "rabbit@my-2-mq-4.nodes.prod"));

    assertThat(cluster.name()).isEqualTo("rabbit@my-2-mq-4.nodes.prod");
    assertThat(cluster.listener()).isEqualTo(new InetSocketAddress(25672));
    assertThat(cluster.discovery().hosts())
        .containsExactly("my-2-mq-0.nodes.prod", "my-2-mq-1.nodes.prod", "my-2-mq-2.nodes.prod");
    assertThat(cluster.discovery().optionalHosts()).hasSize(4).endsWith("my-2-mq-6.nodes.prod");
  }

  @Test
  void completesAPodsNameAndCountsFromTheFirstOrdinal() throws IOException {
    String more =
        """
        cluster_formation.k8s.hostname_suffix = .nodes.prod
        cluster_formation.k8s.ordinal_start = 5
        cluster_formation.target_cluster_size_hint = 1
        """;

    ClusterOptions cluster = cluster(K8S + more, Map.of("HOSTNAME", "mq-6"));

    assertThat(cluster.name()).isEqualTo("rabbit@mq-6");
    assertThat(cluster.ownAddress().getHostString()).isEqualTo("mq-6.nodes.prod");
    assertThat(cluster.discovery().hosts()).containsExactly("mq-5.nodes.prod");
  }

  @ParameterizedTest
  @ValueSource(strings = {"k8s", "dns", "consul"})
  void yieldsToAListOfMembers(String backend) throws IOException {
    Settings settings =
        read(
            K8S.replace("k8s\n", backend + "\n")
                + "node.name = n0\ncluster.nodes.n0 = a.example:1");

    assertThat(settings.identity().cluster().orElseThrow().discovery()).isNull();
    assertThat(settings.ignoredKeys())
        .containsExactly("cluster_formation.peer_discovery_backend", "cluster_formation.k8s.host");
  }

  @Test
  void neverStartsAloneWhenItCannotDiscover() throws IOException {
    assertThat(error(K8S + "node.name = rabbit@10.1.2.3")).contains("ends like its pod's");
    assertThat(error(K8S)).contains("RABBITMQ_NODENAME");
    assertThat(error(K8S.replace("k8s\n", "dns\n") + "node.name = a")).contains("dns.hostname");
    assertThat(error(K8S.replace("k8s\n", "aws\n"))).contains("must be k8s, dns or classic_config");
  }
}
