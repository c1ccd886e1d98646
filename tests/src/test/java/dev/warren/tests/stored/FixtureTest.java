package dev.warren.tests.stored;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every later version must open these whole. Never change an archive: add one. */
@WarrenOnly
class FixtureTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  static List<Fixture> nodes() throws IOException {
    return Fixture.all("node");
  }

  static List<Fixture> clusters() throws IOException {
    return Fixture.all("cluster");
  }

  static List<Fixture> loads() throws IOException {
    return Fixture.all("load");
  }

  @ParameterizedTest
  @MethodSource("nodes")
  void aKilledNodeOpensWhole(Fixture fixture, WarrenProcess node) throws Exception {
    Instant made = fixture.unpack(List.of(node.dataDirectory()));
    checkSingle(Fixture.configure(node).start(), made);
  }

  @ParameterizedTest
  @MethodSource("clusters")
  void aKilledClusterOpensWhole(Fixture fixture) throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3);
    Instant made = unpack(fixture, cluster);
    assertThat(
            new Cli()
                .ok("journal", "verify", "--data-dir", cluster.node(1).dataDirectory().toString()))
        .isEqualToIgnoringNewLines("No damage.");
    check(cluster.start().node(2), made, true);
    assertEachOpenedItsOwnCopy(cluster);
  }

  @ParameterizedTest
  @MethodSource("loads")
  void aClusterKilledUnderLoadOpensWhole(Fixture fixture) throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3);
    unpack(fixture, cluster);
    Load.check(cluster, cluster.start().node(3));
    assertEachOpenedItsOwnCopy(cluster);
  }

  /** The node that lags goes first, and makes the first majority with one that does not. */
  @ParameterizedTest
  @MethodSource("loads")
  void itsNodesMayStartOneAtATime(Fixture fixture) throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3);
    unpack(fixture, cluster);
    WarrenProcess lagging = cluster.node(3).launch();
    eventually(() -> assertThat(lagging.output()).contains("Waiting for a majority"));
    cluster.node(2).start();
    assertThat(lagging.awaitPortOrExit()).isTrue();
    Load.check(cluster, lagging);
    cluster.node(1).start();
    cluster.node(2).kill();
    try (Connection connection = cluster.node(1).connect()) {
      assertThat(Messages.drain(connection.createChannel(), "taken")).containsExactly("new");
    }
    assertEachOpenedItsOwnCopy(cluster);
  }

  @ParameterizedTest
  @MethodSource("loads")
  void itsLastSurvivorCanBeRecovered(Fixture fixture) throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3);
    unpack(fixture, cluster);
    new Cli().ok("recover-cluster", "--data-dir", cluster.node(2).dataDirectory().toString());
    Load.check(cluster, cluster.node(2).start());
  }

  private static Instant unpack(Fixture fixture, WarrenCluster cluster) throws IOException {
    cluster.nodes().forEach(Fixture::configure);
    return fixture.unpack(cluster.nodes().stream().map(WarrenProcess::dataDirectory).toList());
  }

  private static void assertEachOpenedItsOwnCopy(WarrenCluster cluster) throws IOException {
    for (WarrenProcess node : cluster.nodes()) {
      assertThat(node.output()).doesNotContain("set aside", "damaged");
    }
  }

  static void checkSingle(WarrenProcess node, Instant made) throws Exception {
    check(node, made, false);
    try (var host = new StoredMessages(node, "before")) {
      Backlog.check(host);
    }
  }

  private static void check(WarrenProcess node, Instant made, boolean clustered) throws Exception {
    for (String vhost : List.of("before", "after")) {
      try (var host = new StoredMessages(node, vhost)) {
        host.check(made, vhost.equals("before"), clustered);
        for (String key : List.of("unwanted", "wanted")) {
          Messages.publish(host.channel, "md", key, Messages.PERSISTENT, "for the peer");
        }
        eventually(
            () ->
                assertThat(
                        host.definitions.read("queues/@/amq.mesh.there").path("messages").asInt())
                    .isEqualTo(2));
        if (vhost.equals("before")) {
          assertThat(Messages.drain(host.channel, "dead")).containsExactly("dead letter");
        }
      }
    }
  }
}
