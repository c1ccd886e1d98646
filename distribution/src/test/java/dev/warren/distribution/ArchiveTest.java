package dev.warren.distribution;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArchiveTest {
  private static final Pattern PORT = Pattern.compile("AMQP 0-9-1 on \\S+:(\\d+)");

  @TempDir static Path directory;
  private static Path home;

  @BeforeAll
  static void unpack() throws Exception {
    home = Files.createDirectory(directory.resolve("my warren"));
    String archive = System.getProperty("warren.archive");
    Process tar =
        new ProcessBuilder("tar", "-xzf", archive, "--strip-components=1")
            .directory(home.toFile())
            .start();
    assertThat(tar.waitFor()).isZero();
  }

  @Test
  void holdsWhatAnOperatorNeeds() {
    assertThat(
            List.of(
                "conf/warren.conf",
                "systemd/warren.service",
                "docs/alerts.yml",
                "helm/warren/Chart.yaml",
                "helm/warren/templates/_helpers.tpl"))
        .allSatisfy(name -> assertThat(home.resolve(name)).isNotEmptyFile());
    assertThat(home.resolve("THIRD-PARTY.txt"))
        .content()
        .contains("io.netty:netty-buffer")
        .doesNotContain("Unknown license", "junit");
    assertThat(home.resolve("bom.cdx.json"))
        .content()
        .contains("CycloneDX", "pkg:maven/io.netty/netty-buffer@")
        .doesNotContain("pkg:maven/org.junit");
  }

  @Test
  void servesAMessageThroughALinkAndStopsQuietly() throws Exception {
    Path link = Files.createSymbolicLink(directory.resolve("w"), Path.of("my warren/bin/warren"));
    Files.write(
        Files.createDirectory(home.resolve("conf/conf.d")).resolve("ports.conf"),
        List.of(
            "listeners.tcp.1 = 127.0.0.1:0",
            "management.tcp.listener = none",
            "prometheus.tcp.listener = none"));
    Path out = directory.resolve("out");
    Path err = directory.resolve("err");
    var command =
        new ProcessBuilder(link.toString(), "serve", "--config", home + "/conf/warren.conf")
            .directory(directory.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    command.environment().put("JAVA_HOME", System.getProperty("java.home"));
    command.environment().put("WARREN_NO_REHEARSAL", "1");
    Process warren = command.start();
    try {
      await()
          .atMost(2, MINUTES)
          .until(() -> !warren.isAlive() || Files.readString(out).contains(" started"));
      assertThat(err).isEmptyFile();
      assertThat(roundTrip(port(out), new byte[] {7})).containsExactly(7);
      warren.destroy();
      assertThat(warren.waitFor(2, MINUTES)).as("it stopped").isTrue();
      assertThat(warren.exitValue()).isZero();
    } finally {
      warren.destroyForcibly().waitFor();
    }
    assertThat(err).isEmptyFile();
    assertThat(directory.resolve("data")).isNotEmptyDirectory();
  }

  private static int port(Path log) throws IOException {
    return Integer.parseInt(
        PORT.matcher(Files.readString(log)).results().findFirst().orElseThrow().group(1));
  }

  private static byte[] roundTrip(int port, byte[] body) throws Exception {
    var factory = new ConnectionFactory();
    factory.setHost("127.0.0.1");
    factory.setPort(port);
    try (Connection connection = factory.newConnection()) {
      Channel channel = connection.createChannel();
      channel.queueDeclare("q", true, false, false, null);
      channel.confirmSelect();
      channel.basicPublish("", "q", MessageProperties.PERSISTENT_BASIC, body);
      channel.waitForConfirmsOrDie(MINUTES.toMillis(1));
      return channel.basicGet("q", true).getBody();
    }
  }
}
