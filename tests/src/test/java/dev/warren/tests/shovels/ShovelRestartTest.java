package dev.warren.tests.shovels;

import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.WarrenProcess;
import java.nio.file.Files;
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
    Files.writeString(
        node.settingsFile(),
        settings
            + """

        shovel.filed.src-uri = amqp://
        shovel.filed.src-exchange = amq.topic
        shovel.filed.dest-uri = amqp://
        shovel.filed.dest-queue = copy
        """);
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
