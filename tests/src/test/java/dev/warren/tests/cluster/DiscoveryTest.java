package dev.warren.tests.cluster;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Each node has a hosts file of its own, so that DNS can tell each something else. */
@WarrenOnly
@EnabledOnOs(value = OS.LINUX, disabledReason = "Elsewhere loopback has only one address")
class DiscoveryTest {
  private static final String FOUNDING = "Founding a cluster";

  private final int port = WarrenProcess.freePort();

  @TempDir Path folder;

  @Test
  void nodesThatDnsShowsDifferentPeersFoundOneClusterAndFollowANewAddress(
      WarrenProcess a, WarrenProcess b, WarrenProcess c) throws Exception {
    // Both a and b are the first of two nodes, which are enough to found a cluster.
    dns(a, "1 mq", "3 mq");
    dns(b, "2 mq", "3 mq");
    dns(c, "1 mq", "2 mq", "3 mq");
    List<WarrenProcess> all = List.of(a, b, c);
    for (int i = 0; i < all.size(); i++) {
      configure(all.get(i), "unknown-to-dns-" + i, i + 1, "dns")
          .withSettings(
              "cluster_formation.dns.hostname = mq",
              "cluster_formation.target_cluster_size_hint = 2")
          .launch();
    }
    awaitLog(a, "has not found the same nodes");
    assertThat(a.output() + b.output() + c.output()).doesNotContain(FOUNDING);

    for (WarrenProcess node : all) {
      dns(node, "1 mq", "2 mq", "3 mq");
    }
    awaitAll(all);
    assertThat(a.output() + b.output() + c.output()).containsOnlyOnce(FOUNDING);

    c.kill();
    for (WarrenProcess node : all) {
      dns(node, "1 mq", "2 mq", "4 mq");
    }
    c.withSettings("distribution.listener.interface = " + ip("4")).launch();
    awaitAll(all);
  }

  @Test
  void theFirstPodRejoinsAtANewAddressAfterLosingItsVolume(
      WarrenProcess first, WarrenProcess second, WarrenProcess third) throws Exception {
    List<WarrenProcess> all = List.of(first, second, third);
    for (int i = 0; i < all.size(); i++) {
      dns(all.get(i), "1 mq-0.nodes", "2 mq-1.nodes", "3 mq-2.nodes");
      configure(all.get(i), "rabbit@mq-" + i + ".nodes", i + 1, "k8s").launch();
    }
    awaitAll(all);
    first.api().put("/api/vhosts/kept", "").expect(201);

    first.kill();
    first.wipe();
    for (WarrenProcess node : all) {
      dns(node, "4 mq-0.nodes", "2 mq-1.nodes", "3 mq-2.nodes");
    }
    // Even a size that would let it found a cluster alone does not.
    first
        .withSettings(
            "distribution.listener.interface = " + ip("4"),
            "cluster_formation.target_cluster_size_hint = 1")
        .launch();

    awaitAll(all);
    assertThat(first.output()).doesNotContain(FOUNDING).contains("Server startup complete");
    assertThat(first.api().read("/api/vhosts/kept").path("name").asText()).isEqualTo("kept");
  }

  private WarrenProcess configure(WarrenProcess node, String name, int host, String backend) {
    return node.withJavaOptions("-Djdk.net.hosts.file=" + hostsFile(node))
        .withSettings(
            "node.name = " + name,
            "cluster.secret = " + WarrenCluster.SECRET,
            "cluster_formation.peer_discovery_backend = " + backend,
            "distribution.listener.interface = " + ip(Integer.toString(host)),
            "distribution.listener.port_range.min = " + port);
  }

  /** Each record is the last number of an address, and a name. */
  private void dns(WarrenProcess node, String... records) throws IOException {
    Path draft =
        Files.write(folder.resolve("draft"), Stream.of(records).map(DiscoveryTest::ip).toList());
    Files.move(draft, hostsFile(node), StandardCopyOption.ATOMIC_MOVE);
  }

  private Path hostsFile(WarrenProcess node) {
    return folder.resolve("hosts-" + node.port());
  }

  private static String ip(String end) {
    return "127.24.0." + end;
  }

  private static void awaitLog(WarrenProcess node, String words) {
    eventually()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertThat(node.output()).contains(words));
  }

  private static void awaitAll(List<WarrenProcess> nodes) {
    for (WarrenProcess node : nodes) {
      awaitLog(node, "Server startup complete");
      eventually()
          .untilAsserted(
              () ->
                  assertThat(node.api().read("/api/nodes").findValuesAsText("running"))
                      .containsExactly("true", "true", "true"));
    }
  }
}
