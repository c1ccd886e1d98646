package dev.warren.tests.backup;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.Waiting;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Numbered messages go round all queues while the backup is taken, by transactions and as dead
 * letters.
 */
@WarrenOnly
class LiveBackupTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  /** Enough to fill more than one shard. */
  private static final int QUEUES = 34;

  private static final int MESSAGES = 200;
  private static final String PADDING = " confidential".repeat(1_000);

  @TempDir Path directory;

  @Test
  void anEncryptedNodeIsRestoredAsOfOneMoment(WarrenProcess original, WarrenProcess restored)
      throws Exception {
    Path key = Files.writeString(directory.resolve("key"), "k".repeat(42) + "A=");
    String encrypted = "storage.encryption.key_file = " + key;
    Path file = backUpUnderTraffic(original.withSettings(encrypted, "storage.shards = 3").start());
    assertThat(new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1))
        .doesNotContain("confidential", "guest");

    Path data = directory.resolve("data");
    Path cut =
        Files.write(
            directory.resolve("cut"),
            Arrays.copyOf(Files.readAllBytes(file), (int) Files.size(file) - 1));
    assertThat(
            new Cli()
                .run(
                    "backup",
                    "restore",
                    cut.toString(),
                    "--data-dir",
                    data.toString(),
                    "--key-file",
                    key.toString())
                .expect(1)
                .err())
        .contains("cut short");
    assertThat(data).doesNotExist();

    new Cli()
        .ok(
            "backup",
            "restore",
            file.toString(),
            "--data-dir",
            data.toString(),
            "--key-file",
            key.toString());
    expectEachMessageOnce(restored.withSettings(encrypted).withDataDirectory(data).start());
  }

  @Test
  void aClusterIsRestoredAsOfOneMoment(WarrenProcess restored) throws Exception {
    Path file = backUpUnderTraffic(CLUSTERS.of(3).start().node(2));
    Path data = directory.resolve("data");
    new Cli().ok("backup", "restore", file.toString(), "--data-dir", data.toString());
    expectEachMessageOnce(restored.withDataDirectory(data).start());
  }

  @Test
  void erasuresMadeSinceAreAppliedAgain(WarrenProcess original) throws Exception {
    String file = directory.resolve("warren.backup").toString();
    Cli cli = Cli.of(original.start().api());
    try (Connection connection = original.connect()) {
      Channel channel = connection.createChannel();
      channel.queueDeclare("people", true, false, false, null);
      channel.confirmSelect();
      for (String id : List.of("ada", "ben")) {
        channel.basicPublish(
            "",
            "people",
            Messages.PERSISTENT.builder().headers(Map.of("id", id)).build(),
            Messages.bytes("record of " + id));
      }
      channel.waitForConfirmsOrDie();
    }
    cli.ok("backup", "create", file);
    original.api().post("/api/erasures/%2F", "{\"header\": \"id\", \"key\": \"ben\"}").expect(202);

    Path data = directory.resolve("data");
    assertThat(cli.ok("backup", "restore", file, "--data-dir", data.toString(), "--live-erasures"))
        .contains("Erasures applied again: 1");
    StringBuilder stored = new StringBuilder();
    try (Stream<Path> files = Files.walk(data.resolve("shards"))) {
      for (Path each : files.filter(Files::isRegularFile).toList()) {
        try (InputStream in = Files.newInputStream(each)) {
          stored.append(new String(in.readNBytes(4 << 20), StandardCharsets.ISO_8859_1));
        }
      }
    }
    assertThat(Stream.of("ada", "ben").filter(id -> stored.indexOf("record of " + id) >= 0))
        .containsExactly("ada");
  }

  private Path backUpUnderTraffic(WarrenProcess node) throws Exception {
    Path file = directory.resolve("warren.backup");
    try (Connection connection = node.connect()) {
      Channel channel = connection.createChannel();
      for (int i = 0; i < QUEUES; i++) {
        channel.queueDeclare(
            "q" + i,
            true,
            false,
            false,
            Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", following(i)));
      }
      channel.txSelect();
      for (int i = 0; i < MESSAGES; i++) {
        channel.basicPublish(
            "", "q" + i % QUEUES, Messages.PERSISTENT, Messages.bytes(i + PADDING));
      }
      channel.txCommit();
      for (int i = 0; i < QUEUES; i++) {
        passOn(connection.createChannel(), i);
      }
      assertThat(Cli.of(node.api()).run("backup", "create", file.toString()).expect(0).err())
          .contains("100%");
      assertThat(node.metrics().get("/metrics").text()).contains("warren_backups_under_way 0");
    }
    return file;
  }

  /** Far enough on to be in another shard. */
  private static String following(int queue) {
    return "q" + (queue + 15) % QUEUES;
  }

  private static void passOn(Channel channel, int queue) throws IOException {
    boolean transacts = queue % 2 == 0;
    if (transacts) {
      channel.txSelect();
    }
    channel.basicQos(2);
    channel.basicConsume(
        "q" + queue,
        false,
        (tag, delivery) -> {
          if (transacts) {
            channel.basicPublish("", following(queue), Messages.PERSISTENT, delivery.getBody());
            channel.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
            channel.txCommit();
          } else {
            channel.basicReject(delivery.getEnvelope().getDeliveryTag(), false);
          }
        },
        tag -> {});
  }

  private static void expectEachMessageOnce(WarrenProcess node) throws Exception {
    try (Connection connection = node.connect()) {
      Channel channel = connection.createChannel();
      List<String> found = new ArrayList<>();
      Waiting.eventually()
          .until(
              () -> {
                for (int i = 0; i < QUEUES; i++) {
                  Messages.drain(channel, "q" + i)
                      .forEach(body -> found.add(body.replace(PADDING, "")));
                }
                return found.size() >= MESSAGES;
              });
      assertThat(found)
          .containsExactlyInAnyOrderElementsOf(
              IntStream.range(0, MESSAGES).mapToObj(String::valueOf).toList());
    }
  }
}
