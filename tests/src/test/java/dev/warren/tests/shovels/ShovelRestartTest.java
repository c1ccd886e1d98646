package dev.warren.tests.shovels;

import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Waiting.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.WarrenProcess;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a shovel remembers when its own node is killed. The shared broker is its source. */
class ShovelRestartTest extends WithShovel {
  private static final String BUFFERED =
      "'src-uri': '%s', 'src-exchange': '%s', 'dest-uri': 'amqp://', 'dest-queue': 'copy', 'reconnect-delay': 1";

  private static String bufferOf(TestShovel running) {
    running.await("state", "running");
    return running.status().at("/source/queue").asText();
  }

  @Test
  void countsAndCleanUpsGoOn(WarrenProcess node) throws Exception {
    String settings = Files.readString(node.start().settingsFile());
    Files.writeString(node.settingsFile(), settings + filed("filed", "amqp://", "amq.topic"));
    node.api().post("/api/config/reload", "").expect(200);
    String filed = bufferOf(new TestShovel(node.api(), "filed"));
    var deleted =
        new TestShovel(node.api(), "deleted").define(BUFFERED, foreign.uri(), exchange("topic"));
    String buffer = bufferOf(deleted);
    var counted = new TestShovel(node.api(), "counted");
    counted.define(
        "'src-uri': '%s', 'src-queue': '%s', 'dest-uri': '%s', 'dest-queue': '%s', 'src-delete-after': 5",
        remote, from, remote, to);
    fill(from, numbers(0, 3));
    counted.await("forwarded", 3);
    foreign.setDown(true);
    deleted.close();

    node.kill();
    Files.writeString(node.settingsFile(), settings);
    fill(from, numbers(3, 9));
    foreign.setDown(false);
    node.start();

    eventually(() -> node.api().get(counted.path()).expect(404));
    assertThat(drain(channel, to)).isEqualTo(numbers(0, 5));
    awaitNotFound(probe -> probe.queueDeclarePassive(buffer));
    eventually(() -> node.api().get("/api/queues/%2F/" + filed).expect(404));
  }

  private static String filed(String name, String source, String exchange) {
    return """

        shovel.NAME.src-uri = %s
        shovel.NAME.src-exchange = %s
        shovel.NAME.dest-uri = amqp://
        shovel.NAME.dest-queue = copy
        """
        .replace("NAME", name)
        .formatted(source, exchange);
  }

  @Test
  void aFilesShovelWithAPasswordLeavesNoBufferBehind(WarrenProcess node) throws Exception {
    String events = exchange("topic");
    String login = user("");
    String away = remote.replace("guest:guest", login + ":pw");
    node.withSettings(filed("kept", away, events));
    Path removed =
        Files.createDirectories(node.settingsFile().resolveSibling("conf.d")).resolve("a.conf");
    Files.writeString(
        removed, filed("here", "amqp://guest:guest@", "amq.topic") + filed("away", away, events));
    node.start();
    String local = bufferOf(new TestShovel(node.api(), "here"));
    String distant = bufferOf(new TestShovel(node.api(), "away"));
    String staying = bufferOf(new TestShovel(node.api(), "kept"));

    node.terminate();
    Files.delete(removed);
    node.start();

    eventually(() -> node.api().get("/api/queues/%2F/" + local).expect(404));
    awaitNotFound(probe -> probe.queueDeclarePassive(distant));
    channel.queueDeclarePassive(staying);
    try (Stream<Path> files = Files.walk(node.dataDirectory().resolve("topology"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        assertThat(Files.readString(file, ISO_8859_1).contains(login + ":pw")).isFalse();
      }
    }
    node.kill();
    channel.queueDelete(staying);
  }

  @Test
  void aPausedShovelFollowsAnExchangeThatReturnsAfterRestarts(WarrenProcess node) throws Exception {
    node.start().api().put("/api/exchanges/%2F/events", "{\"type\": \"fanout\"}").expect(201);
    String buffer =
        bufferOf(new TestShovel(node.api(), "paused").define(BUFFERED, TestShovel.LOCAL, "events"));
    node.api().put("/api/links/%2F/shovel/paused/pause", "").expect(204);
    node.api().delete("/api/exchanges/%2F/events").expect(204);

    // The second start has only a checkpoint to go by.
    node.terminate();
    node.start().terminate();
    node.start().api().put("/api/exchanges/%2F/events", "{\"type\": \"fanout\"}").expect(201);

    assertThat(node.api().read("/api/exchanges/%2F/events/bindings/source"))
        .extracting(binding -> binding.path("destination").asText())
        .contains(buffer);
  }

  @Test
  void aBufferAtAFormerSourceIsRemoved() throws Exception {
    String vhost = uniqueName();
    api.put("/api/vhosts/" + vhost, "").expect(201);
    String keys =
        "'src-uri': '%s', 'src-exchange': 'amq.topic', 'dest-uri': 'amqp://', 'dest-queue': '%s'";
    String buffer = bufferOf(shovel.define(keys, remote + "/" + vhost, to));
    api.get("/api/queues/" + vhost + "/" + buffer).expect(200);

    shovel.define(keys, remote, to);

    eventually(() -> api.get("/api/queues/" + vhost + "/" + buffer).expect(404));
    api.get("/api/queues/%2F/" + buffer).expect(200);
    api.delete("/api/vhosts/" + vhost).expect(204);
  }
}
