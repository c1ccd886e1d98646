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
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Turns encryption on for data of the oldest format, which has every kind of file. */
@WarrenOnly
class EncryptedDataTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  private static final String SECRET = "salary-of-alice";
  private static final byte[] LARGE = Messages.bytes(SECRET.repeat(100_000));

  @TempDir Path temporary;

  private String newKey(String name) throws IOException {
    byte[] key = Messages.randomBytes(32, name.hashCode());
    return Files.write(temporary.resolve(name), Base64.getEncoder().encode(key)).toString();
  }

  private static void write(WarrenProcess node) throws Exception {
    node.api().put("/api/queues/%2F/" + SECRET, "{\"durable\":true}").expect(201);
    try (Connection connection = node.connect()) {
      Messages.send(connection.createChannel(), SECRET, SECRET, Messages.text(LARGE));
    }
  }

  private static void read(WarrenProcess node) throws Exception {
    try (Connection connection = node.connect()) {
      assertThat(Messages.drain(connection.createChannel(), SECRET))
          .containsExactly(SECRET, Messages.text(LARGE));
    }
    assertThat(node.api().get("/api/audit").text()).contains(SECRET);
  }

  private static void awaitEncrypted(WarrenProcess node) {
    eventually(
        () ->
            assertThat(node.metrics().get("/metrics").text())
                .contains("warren_storage_encrypted 1"));
  }

  /** It reads no further than any of these files is written, since segments are sparse. */
  private static void assertNothingShows(WarrenProcess stopped) throws IOException {
    try (Stream<Path> all = Files.walk(stopped.dataDirectory())) {
      for (Path file : all.filter(Files::isRegularFile).toList()) {
        try (InputStream in = Files.newInputStream(file)) {
          String text = new String(in.readNBytes(8 << 20), StandardCharsets.ISO_8859_1);
          assertThat(Stream.of(SECRET, "guest", "dead letter", "amq.parked").filter(text::contains))
              .as("%s", file)
              .isEmpty();
        }
      }
    }
  }

  @Test
  void aNodeEncryptsItsDataAndChangesItsKey(WarrenProcess node) throws Exception {
    Instant made = Fixture.all("node").get(0).unpack(List.of(node.dataDirectory()));
    String first = newKey("first");
    Fixture.configure(node).withSettings("storage.encryption.key_file = " + first).start();
    write(node);
    awaitEncrypted(node);
    node.kill();
    assertNothingShows(node);

    String data = node.dataDirectory().toString();
    assertThat(new Cli().run("journal", "verify", "--data-dir", data).err())
        .contains("no key is given");
    Path copy = temporary.resolve("copy");
    assertThat(
            new Cli()
                .ok(
                    "journal",
                    "salvage",
                    "--data-dir",
                    data,
                    "--to",
                    copy.toString(),
                    "--key-file",
                    first))
        .contains("No damage.");

    node.withDataDirectory(copy).withSettings("storage.encryption.key_file = " + newKey("second"));
    assertThat(node.launch().awaitExit()).isOne();
    assertThat(node.output()).contains("is encrypted with another key");
    node.withSettings("storage.encryption.previous_key_file = " + first).start();
    FixtureTest.checkSingle(node, made);
    read(node);
    assertThat(node.terminate()).isZero();
    assertNothingShows(node);
  }

  @Test
  void membersHaveKeysOfTheirOwnOrNone() throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3);
    cluster.nodes().forEach(Fixture::configure);
    Fixture.all("load")
        .get(0)
        .unpack(cluster.nodes().stream().map(WarrenProcess::dataDirectory).toList());
    cluster.node(1).withSettings("storage.encryption.key_file = " + newKey("first"));
    cluster.node(2).withSettings("storage.encryption.key_file = " + newKey("second"));
    Load.check(cluster, cluster.start().node(3));
    write(cluster.node(1));
    awaitEncrypted(cluster.node(1));
    awaitEncrypted(cluster.node(2));
    cluster.node(1).kill();
    read(cluster.node(2));
    cluster.node(2).kill();
    for (WarrenProcess node : List.of(cluster.node(1), cluster.node(2))) {
      assertThat(node.output()).doesNotContain("set aside", "damaged");
      assertNothingShows(node);
    }
    assertThat(
            new Cli()
                .ok(
                    "journal",
                    "verify",
                    "--data-dir",
                    cluster.node(1).dataDirectory().toString(),
                    "--config",
                    cluster.node(1).settingsFile().toString()))
        .isEqualToIgnoringNewLines("No damage.");
  }
}
