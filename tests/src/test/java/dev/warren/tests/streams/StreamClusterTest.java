package dev.warren.tests.streams;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Messages.text;
import static dev.warren.tests.harness.Waiting.eventually;
import static dev.warren.tests.streams.Streams.KEYED;
import static dev.warren.tests.streams.Streams.ack;
import static dev.warren.tests.streams.Streams.filesWith;
import static dev.warren.tests.streams.Streams.offsetOf;
import static dev.warren.tests.streams.Streams.put;
import static dev.warren.tests.streams.Streams.read;
import static dev.warren.tests.streams.Streams.readFrom;
import static dev.warren.tests.streams.Streams.with;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each test uses three queues of a kind, so that each node leads one. */
@WarrenOnly
class StreamClusterTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  private static WarrenCluster cluster;
  private Connection connection;
  private Channel channel;

  @BeforeAll
  static void form() throws IOException {
    cluster = CLUSTERS.sharedOf(3).start();
  }

  @BeforeEach
  void connect() throws Exception {
    connection = cluster.node(1).connect();
    channel = connection.createChannel();
  }

  @AfterEach
  void disconnect() {
    connection.abort(1_000);
  }

  private List<String> three(String kind, Map<String, Object> arguments) throws IOException {
    List<String> queues = List.of(kind + "-a", kind + "-b", kind + "-c");
    for (String queue : queues) {
      channel.queueDeclare(queue, true, false, false, arguments);
    }
    return queues;
  }

  private void publishOnce(String queue, String record) throws Exception {
    publish(
        channel,
        "",
        queue,
        PERSISTENT
            .builder()
            .messageId(record)
            .headers(Map.of("id", record.substring(0, 1)))
            .build(),
        record);
  }

  @Test
  void readersKeysAndIdsOutliveALeaderWhichErasesWhenItReturns() throws Exception {
    List<String> streams = three("failing", with(KEYED, "x-dedup-window", 600_000));
    List<String> ordered = three("ordered", Map.of("x-key-header", "id"));
    var readers = new ArrayList<Inbox>();

    var others = new ArrayList<Inbox>();
    for (int i = 0; i < 3; i++) {
      readers.add(read(connection, streams.get(i), 9, Map.of("x-consumer-name", "crm")));
      publishOnce(streams.get(i), "1=kept");
      publishOnce(streams.get(i), "2=confidential");
      ack(readers.get(i), readers.get(i).next());
      readers.get(i).next();
      Inbox holder = read(connection, ordered.get(i), 1, Map.of());
      put(channel, ordered.get(i), "1=a");
      assertThat(holder.nextBodies(1)).containsExactly("1=a");
      others.add(read(connection, ordered.get(i), 9, Map.of()));
    }
    WarrenProcess absent = cluster.node(2);
    eventually(() -> assertThat(filesWith(absent.dataDirectory(), "confidential")).isNotEmpty());
    absent.kill();

    for (int i = 0; i < 3; i++) {
      publishOnce(streams.get(i), "1=kept");
      publishOnce(streams.get(i), "3=later");
      assertThat(readers.get(i).nextBodies(1)).containsExactly("3=later");
      readers.get(i).getChannel().close();
      assertThat(
              offsetOf(
                  read(connection, streams.get(i), 1, Map.of("x-consumer-name", "crm")).next()))
          .isEqualTo(1);
      put(channel, ordered.get(i), "1=b", "2=a");
      assertThat(others.get(i).nextBodies(1)).as("key 1 is still held").containsExactly("2=a");
    }
    streams.parallelStream()
        .forEach(
            stream -> {
              JsonNode answer =
                  cluster
                      .node(3)
                      .api()
                      .delete("/api/queues/%2F/" + stream + "/keys/2")
                      .expect(200)
                      .json();
              assertThat(answer.get("erased_on") + " " + answer.get("absent"))
                  .isEqualTo("[\"n1\",\"n3\"] [\"n2\"]");
            });
    assertThat(filesWith(cluster.node(1).dataDirectory(), "confidential")).isEmpty();
    assertThat(filesWith(cluster.node(3).dataDirectory(), "confidential")).isEmpty();

    absent.start();
    eventually(() -> assertThat(filesWith(absent.dataDirectory(), "confidential")).isEmpty());
    for (String stream : streams) {
      assertThat(absent.api().read("/api/queues/%2F/" + stream + "/keys/1").get("payload").asText())
          .isEqualTo("1=kept");
    }
  }

  @Test
  void aStreamMovesWithItsOffsetsBookmarksAndIdsAndAnErasureReachesItsOldNodes() throws Exception {
    Api api = cluster.node(1).api();
    String path = "/api/queues/%2F/moving";
    channel.queueDeclare(
        "moving",
        true,
        false,
        false,
        with(with(KEYED, "x-dedup-window", 600_000), "x-max-length-bytes", 1));
    Inbox away = read(connection, "moving", 1, Map.of("x-consumer-name", "away"));
    Inbox live = readFrom(connection, "moving", "first");
    for (String record : List.of("1=a", "2=a", "2=b", "3=private")) {
      publishOnce("moving", record);
      assertThat(live.nextBodies(1)).containsExactly(record);
    }
    ack(away, away.next());
    away.getChannel().close();

    api.put(
            "/api/policies/%2F/alone",
            "{'pattern':'^moving$','definition':{'ha-mode':'exactly','ha-params':1}}"
                .replace('\'', '"'))
        .expect(201);
    eventually(() -> assertThat(api.read(path).get("members")).hasSize(1));
    publishOnce("moving", "2=a");
    publishOnce("moving", "4=a");

    assertThat(live.next())
        .extracting(Streams::offsetOf, next -> text(next.getBody()))
        .containsExactly(4L, "4=a");
    assertThat(offsetOf(read(connection, "moving", 1, Map.of("x-consumer-name", "away")).next()))
        .isEqualTo(2);
    api.delete(path + "/keys/3").expect(200);
    for (WarrenProcess node : cluster.nodes()) {
      assertThat(filesWith(node.dataDirectory(), "3=private")).isEmpty();
    }
    assertThat(readFrom(connection, "moving", "snapshot").nextBodies(3))
        .containsExactly("1=a", "2=b", "4=a");
  }

  @Test
  void aReplayFillsAQueueWhicheverNodeLeadsIt() throws Exception {
    channel.queueDeclare("source", true, false, false, KEYED);
    put(channel, "source", "1=a", "2=a", "1=b");

    for (String target : three("refilled", Map.of())) {
      String job = "{\"to\":\"" + target + "\",\"key\":\"1\"}";
      cluster.node(3).api().post("/api/queues/%2F/source/replay", job).expect(202);
      assertThat(Inbox.autoAck(channel, target).nextBodies(2)).containsExactly("1=a", "1=b");
    }
  }
}
