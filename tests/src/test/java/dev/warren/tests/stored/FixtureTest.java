package dev.warren.tests.stored;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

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
    cluster.nodes().forEach(Fixture::configure);
    Instant made =
        fixture.unpack(cluster.nodes().stream().map(WarrenProcess::dataDirectory).toList());
    assertThat(
            new Cli()
                .ok("journal", "verify", "--data-dir", cluster.node(1).dataDirectory().toString()))
        .isEqualToIgnoringNewLines("No damage.");
    check(cluster.start().node(2), made, true);
    for (WarrenProcess node : cluster.nodes()) {
      assertThat(node.output()).as("each opened its own copy").doesNotContain("set aside");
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
