package dev.warren.tests.streams;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.publish;
import static dev.warren.tests.harness.Waiting.eventually;
import static dev.warren.tests.streams.Streams.KEYED;
import static dev.warren.tests.streams.Streams.PLAIN;
import static dev.warren.tests.streams.Streams.ack;
import static dev.warren.tests.streams.Streams.filesWith;
import static dev.warren.tests.streams.Streams.offsetOf;
import static dev.warren.tests.streams.Streams.put;
import static dev.warren.tests.streams.Streams.read;
import static dev.warren.tests.streams.Streams.readFrom;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.shovels.TestShovel;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@WarrenOnly
class StreamApiTest extends BrokerTest {
  private Api api;
  private String stream;
  private String path;

  @BeforeEach
  void fill(Api shared) throws Exception {
    api = shared;
    stream = queue(KEYED);
    path = "/api/queues/%2F/" + stream;
    put(channel, stream, "1=a", "2=a", "1=b", "a/ü b=c", "2=");
  }

  private JsonNode startReplay(String target, String fields) {
    return api.post(path + "/replay", ("{'to':'" + target + "'" + fields + "}").replace('\'', '"'))
        .expect(202)
        .json();
  }

  private void awaitJob(JsonNode job, String field, String value) {
    eventually(
        () ->
            assertThat(api.read("/api/jobs/" + job.get("id").asText()).path(field).asText())
                .isEqualTo(value));
  }

  private List<String> replayed(String fields) throws Exception {
    String target = queue(Map.of("x-dedup-window", 60_000));
    awaitJob(startReplay(target, fields), "state", "done");
    return drain(channel, target);
  }

  @Test
  void aKeyReadsAsItsNewestRecord() throws Exception {
    publish(
        channel, "", stream, PERSISTENT.builder().headers(Map.of("id", 42)).build(), "by number");

    assertThat(api.read(path + "/keys/1").get("payload").asText()).isEqualTo("1=b");
    assertThat(api.read(path + "/keys/1").get("offset").asInt()).isEqualTo(2);
    assertThat(api.read(path + "/keys/" + Api.encode("a/ü b")).get("payload").asText())
        .isEqualTo("a/ü b=c");
    assertThat(api.read(path + "/keys/42").get("payload").asText()).isEqualTo("by number");
    api.get(path + "/keys/2").expect(404);
    api.get(path + "/keys/never").expect(404);
    assertThat(api.read(path + "/stream").get("keys").asInt()).isEqualTo(3);
    assertThat(api.get("/api/queues/%2F/" + queue(PLAIN) + "/keys/1").expect(400).reason())
        .contains("has no x-key-header");
    assertThat(api.get("/api/queues/%2F/" + queue() + "/keys/1").expect(400).reason())
        .contains("is not a stream");
  }

  @Test
  void anErasedKeyCannotBeReadAndItsBytesAreGone() throws Exception {
    String secret = uniqueName();
    put(channel, stream, "9=" + secret, "1=c", "9=" + secret);
    Path data = Path.of(api.read("/api/nodes").get(0).get("db_dir").asText());
    assertThat(filesWith(data, secret)).isNotEmpty();

    JsonNode answer = api.delete(path + "/keys/9").expect(200).json();

    assertThat(filesWith(data, secret)).isEmpty();
    assertThat(answer.get("records").asInt()).isEqualTo(2);
    assertThat(answer.get("scope").asText()).contains(stream, "at this site");
    api.get(path + "/keys/9").expect(404);
    put(channel, stream, "9=anew");
    assertThat(readFrom(connection, stream, 5).nextBodies(2)).containsExactly("1=c", "9=anew");
    eventually(
        () ->
            assertThat(api.get("/api/audit").text())
                .contains("stream.erase", stream + " key_hash "));
  }

  @Test
  void aReplayTakesARangeAKeyOrTheSnapshot() throws Exception {
    long lastMs = api.read(path + "/stream").get("last_time").asLong();
    eventually().until(() -> System.currentTimeMillis() > lastMs);
    channel.queueBind(stream, "amq.topic", stream + ".#");
    publish(
        channel,
        "amq.topic",
        stream + ".hired",
        PERSISTENT.builder().messageId("same").build(),
        "x",
        "y");

    assertThat(replayed(",'from_offset':1,'to_offset':2")).containsExactly("2=a", "1=b");
    assertThat(replayed(",'key':'1'")).containsExactly("1=a", "1=b");
    assertThat(replayed(",'snapshot':true")).containsExactly("1=b", "a/ü b=c");
    assertThat(replayed(",'routing_key':'*.hired'"))
        .as("no replay is a duplicate")
        .containsExactly("x", "y");
    assertThat(replayed(",'from_time':'" + Instant.ofEpochMilli(lastMs + 1) + "'"))
        .containsExactly("x", "y");
    assertThat(replayed(",'to_time':" + lastMs)).hasSize(5);
  }

  @Test
  void aReplayWaitsForRoomAndABadOneIsRefusedAtOnce() throws Exception {
    String small = queue(Map.of("x-max-length", 3, "x-overflow", "reject-publish"));
    JsonNode job = startReplay(small, "");
    awaitJob(job, "waiting_for", "room in queue '" + small + "'");
    assertThat(Inbox.autoAck(channel, small).nextBodies(5))
        .containsExactly("1=a", "2=a", "1=b", "a/ü b=c", "");
    awaitJob(job, "done", "5");

    Map.of(
            "{'to':'" + stream + "'}",
            "into itself",
            "{'to':'nowhere'}",
            "there is no queue",
            "{'to':'" + small + "','from':1}",
            "from",
            "{'to':'" + small + "','from_time':'noon'}",
            "from_time",
            "{'to':'" + small + "','from_offset':2,'to_offset':1}",
            "ends before")
        .forEach(
            (body, reason) ->
                assertThat(api.post(path + "/replay", body.replace('\'', '"')).expect(400).reason())
                    .contains(reason));
  }

  @Test
  void aNamedConsumerShowsItsLagAndCanBeMovedWhileItIsAway() throws Exception {
    Map<String, Object> named = Map.of("x-consumer-name", "crm", "x-stream-offset", "first");
    Inbox inbox = read(connection, stream, 1, named);
    ack(inbox, inbox.next());
    inbox.next();
    assertThat(api.read(path + "/stream").get("consumers").toString())
        .isEqualTo(
            "[{'name':'crm','next_offset':1,'lag':4,'attached':true,'user':'guest','missed':0}]"
                .replace('\'', '"'));
    assertThat(api.put(path + "/consumers/crm", "{\"offset\":3}").expect(400).reason())
        .contains("in use");
    inbox.getChannel().close();

    api.put(path + "/consumers/crm", "{\"offset\":3}").expect(204);
    inbox = read(connection, stream, 1, named);
    assertThat(offsetOf(inbox.next())).isEqualTo(3);
    inbox.getChannel().close();
    api.delete(path + "/consumers/crm").expect(204);
    api.delete(path + "/consumers/crm").expect(404);
    assertThat(offsetOf(read(connection, stream, 1, named).next())).isZero();
  }

  @Test
  void aShovelReadsAStreamOnceAcrossItsRestarts() throws Exception {
    String target = queue();
    Inbox inbox = Inbox.autoAck(channel, target);
    try (var shovel = new TestShovel(api, uniqueName())) {
      shovel.define(
          "'src-uri':'amqp://','src-queue':'%s','src-predeclared':true,'dest-uri':'amqp://','dest-queue':'%s','src-consumer-args':{'x-stream-offset':'snapshot'}",
          stream, target);
      assertThat(inbox.nextBodies(2)).containsExactly("1=b", "a/ü b=c");
      api.post("/api/links/%2F/shovel/" + shovel.name() + "/restart", "").expect(204);
      put(channel, stream, "5=a", "6=a");
      assertThat(inbox.nextBodies(2)).containsExactly("5=a", "6=a");
      shovel.await("backlog", 0);
    }
  }

  @Test
  void aCatchAllPolicyExpiresNothingOfAStream() throws Exception {
    api.put(
            "/api/policies/%2F/" + stream,
            "{'pattern':'^%s$','definition':{'message-ttl':0,'max-length':1,'expires':1}}"
                .formatted(stream)
                .replace('\'', '"'))
        .expect(201);
    put(channel, stream, "5=a");

    assertThat(readFrom(connection, stream, "first").nextBodies(6))
        .startsWith("1=a")
        .endsWith("5=a");
    api.delete("/api/policies/%2F/" + stream).expect(204);
  }

  @Test
  void anyKeyIsReadAndErasedAndNoneReachesTheStreamItself() throws Exception {
    for (String key : List.of(".", "..", "", "a/b", "%", "a+b", "a;b&c")) {
      put(channel, stream, key + "=odd");
      String inPath = path + "/keys/" + Api.encode(key);
      String inQuery = path + "/keys?key=" + Api.encode(key);
      if (key.matches("\\.*")) {
        assertThat(api.delete(inPath).expect(400).reason()).contains("?key=");
      } else {
        assertThat(api.read(inPath).get("payload").asText()).isEqualTo(key + "=odd");
      }
      assertThat(api.read(inQuery).get("payload").asText()).isEqualTo(key + "=odd");
      assertThat(api.delete(inQuery).expect(200).json().get("records").asInt()).isOne();
      assertThat(api.get(inQuery).expect(404).reason()).contains("has no record");
    }
    api.delete(path + "/keys/%2e%2E").expect(400);
    api.delete(path + "/consumers/..").expect(400);
    assertThat(api.delete(path + "/").expect(400).reason()).as("curl's /keys/..").contains("?key=");
    put(channel, stream, "a+b=plus");
    assertThat(api.read(path + "/keys/a+b").get("payload").asText()).isEqualTo("a+b=plus");
  }

  @Test
  void anErasureIsAuditedOnceThoughItsClientHangsUp() throws Exception {
    try (Socket client = new Socket(api.base().getHost(), api.base().getPort())) {
      String login = Base64.getEncoder().encodeToString(Messages.bytes("guest:guest"));
      client
          .getOutputStream()
          .write(
              Messages.bytes(
                  "DELETE "
                      + path
                      + "/keys/1 HTTP/1.1\r\nhost: localhost\r\nauthorization: Basic "
                      + login
                      + "\r\n\r\n"));
    }
    eventually(() -> assertThat(api.get("/api/audit").text()).contains(stream + " key_hash "));
    api.get(path + "/keys/1").expect(404);
    api.delete(path + "/keys/2").expect(200);

    assertThat(api.read("/api/audit?name=" + stream).findValuesAsText("target"))
        .hasSize(2)
        .doesNotHaveDuplicates()
        .allMatch(target -> target.startsWith(stream + " key_hash "));
  }

  @Test
  void aJobThatWouldTakeRecordsOutIsRefusedAtOnce() throws Exception {
    String target = queue();
    String job = "{\"action\":\"%s\",\"all\":true,\"to\":\"" + target + "\"}";
    for (String action : List.of("move", "redrive", "delete")) {
      assertThat(api.post(path + "/jobs", job.formatted(action)).expect(400).reason())
          .contains("cannot " + action + " a stream's records");
    }
    awaitJob(api.post(path + "/jobs", job.formatted("copy")).expect(202).json(), "done", "5");
  }
}
