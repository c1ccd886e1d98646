package dev.warren.tests.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.net.Socket;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@WarrenOnly
class RestPublishTest extends MessagingTest {
  @Test
  void headersBecomeProperties() throws Exception {
    publish(
            "a=b&c=%zz",
            "Content-Type",
            "application/x-www-form-urlencoded",
            "X-Message-Id",
            "m-1",
            "x-correlation-id",
            "Zo%C3%AB 100%",
            "x-priority",
            "3",
            "x-timestamp",
            "1700000000",
            "X-Header-Id",
            "e-17",
            "x-headers",
            json("{'employeeNo':17}"),
            "x-other",
            "ignored")
        .expect(200);
    publish("", "x-persistent", "false").expect(200);

    try (Connection connection = connect(app)) {
      Channel channel = connection.createChannel();
      GetResponse got = channel.basicGet("q", true);
      assertThat(new String(got.getBody(), UTF_8)).isEqualTo("a=b&c=%zz");
      assertThat(got.getProps().getContentType()).isEqualTo("application/x-www-form-urlencoded");
      assertThat(got.getProps().getDeliveryMode()).isEqualTo(2);
      assertThat(got.getProps().getMessageId()).isEqualTo("m-1");
      assertThat(got.getProps().getCorrelationId()).isEqualTo("Zoë 100%");
      assertThat(got.getProps().getPriority()).isEqualTo(3);
      assertThat(got.getProps().getTimestamp().toInstant().getEpochSecond())
          .isEqualTo(1_700_000_000);
      assertThat(got.getProps().getHeaders())
          .containsOnlyKeys("id", "employeeNo")
          .containsEntry("employeeNo", 17L);
      assertThat(got.getProps().getHeaders().get("id")).hasToString("e-17");
      GetResponse empty = channel.basicGet("q", true);
      assertThat(empty.getBody()).isEmpty();
      assertThat(empty.getProps().getDeliveryMode()).isEqualTo(1);
    }
  }

  @Test
  void anyBytesComeBackAsTheyWereSent() {
    for (int size : new int[] {0, 1, 40_000, 600_000, 5_000_000}) {
      byte[] body = new byte[size];
      new Random(size).nextBytes(body);
      for (boolean chunked : new boolean[] {false, true}) {
        assertThat(postBytes(app, q + "/messages", body, chunked).join().statusCode())
            .isEqualTo(200);
        var got = postBytes(app, q + "/consume?qos=0", new byte[0], false).join();
        assertThat(got.statusCode()).isEqualTo(200);
        assertThat(Arrays.mismatch(got.body(), body)).isEqualTo(-1);
      }
    }
  }

  @Test
  void aSubscriptionRoutesUntilItIsRemoved() {
    String topic = root + "/exchanges/amq.topic/messages?routing_key=employee.hired";
    String subscription = q + "/subscriptions/employee.%23";
    app.put(subscription, "").expect(201);
    app.put(subscription, "").expect(204);
    app.put(q + "/subscriptions/a%2Fb?exchange=amq.direct", "").expect(201);
    app.put(subscription + "?exchange=none", "").expect(404);
    assertThat(app.read(q + "/subscriptions"))
        .hasToString(
            json(
                "[{'exchange':'amq.direct','topic':'a/b'},{'exchange':'amq.topic','topic':'employee.#'}]"));
    assertThat(app.post(topic, "x").expect(200).json().get("routed").asBoolean()).isTrue();
    assertThat(consume("qos=0").expect(200).header("x-routing-key")).isEqualTo("employee.hired");

    app.delete(subscription).expect(204);
    app.delete(subscription).expect(404);
    assertThat(app.post(topic, "x").expect(200).json().get("routed").asBoolean()).isFalse();
    assertThat(app.post(topic + "&mandatory=true", "x").expect(409).reason())
        .contains("employee.hired");
    app.post(root + "/exchanges/amq.default/messages?routing_key=q", "direct").expect(200);
    assertThat(consume("qos=0").text()).isEqualTo("direct");
  }

  @Test
  void aRefusalNamesItsCause() {
    assertThat(app.post(root + "/queues/none/messages", "x").expect(404).reason())
        .contains("no queue 'none'");
    assertThat(app.post(root + "/exchanges/none/messages", "x").expect(404).reason())
        .contains("no exchange 'none'");
    assertThat(publish("x", "x-priority", "256").expect(400).reason()).contains("x-priority");
    assertThat(publish("x", "x-message-id", "m".repeat(256)).expect(400).reason())
        .contains("x-message-id");
    assertThat(publish("x", "x-headers", "[1").expect(400).reason()).contains("x-headers");
    assertThat(publish("x", "x-expiration", "soon").expect(400).reason()).contains("expiration");
    assertThat(publish("x", "x-user-id", "guest").expect(400).reason()).contains("user_id");
    consume("qos=0").expect(204);

    String full = declare("full", "{'x-max-length':1,'x-overflow':'reject-publish'}");
    app.post(full + "/messages", "fits").expect(200);
    assertThat(app.post(full + "/messages", "x").expect(429).header("retry-after")).isEqualTo("1");
  }

  @Test
  void aBrokenContractIsA422OnEveryRouteThatPublishes() {
    api.put(
            "/api/parameters/contract/" + v + "/employee",
            json(
                "{'value':{'exchange':'amq.topic','routing-key':'employee.#','schema':{'properties':{'salary':{'type':'number'}}}}}"))
        .expect(201);
    app.put(q + "/subscriptions/%23", "").expect(201);
    String topic = root + "/exchanges/amq.topic/messages?routing_key=employee.hired";
    assertThat(app.post(topic, json("{'salary':'high'}")).expect(422).reason()).contains("salary");
    String wrapped =
        json(
            "{'routing_key':'employee.hired','properties':{},'payload_encoding':'string','payload':'{\\'salary\\':[]}'}");
    assertThat(api.post("/api/exchanges/" + v + "/amq.topic/publish", wrapped).expect(422).reason())
        .contains("salary");
    consume("qos=0").expect(204);
    app.post(topic, json("{'salary':1}")).expect(200);
    consume("qos=0").expect(200);
  }

  @Test
  void topicPermissionsHold() {
    api.put(
            "/api/topic-permissions/" + v + "/" + app.user(),
            json("{'exchange':'amq.topic','write':'^own','read':'^own'}"))
        .expect(201);
    app.post(root + "/exchanges/amq.topic/messages?routing_key=own.1", "x").expect(200);
    app.post(root + "/exchanges/amq.topic/messages?routing_key=other", "x").expect(403);
    app.send(
            "POST",
            root + "/exchanges/amq.topic/messages?routing_key=own.1",
            "x",
            "x-headers",
            json("{'CC':['other']}"))
        .expect(403);
    app.put(q + "/subscriptions/own.*", "").expect(201);
    app.put(q + "/subscriptions/%23", "").expect(403);
  }

  @Test
  void aBodyThatBreaksOffIsNotPublished() throws IOException {
    try (Socket socket = begin(app, q + "/messages", 100_000)) {
      socket.getOutputStream().write(new byte[50_000]);
    }
    publish("whole").expect(200);
    assertThat(consume("qos=0").text()).isEqualTo("whole");
    consume("qos=0").expect(204);
  }

  @Test
  void moreUploadsThanMemoryTakeTurns(WarrenProcess warren) throws IOException {
    Api small =
        warren
            .withJavaOptions("-Xmx96m -XX:MaxDirectMemorySize=64m")
            .withSettings("max_message_size = 3000000", "management.http.max_body_size = 10000")
            .start()
            .api();
    small
        .put("/api/queues/%2F/q", json("{'durable':true,'arguments':{'x-max-length':1}}"))
        .expect(201);
    String path = "/messaging/%2F/queues/q/messages";
    byte[] largest = new byte[3_000_000];
    var uploads =
        IntStream.range(0, 30).mapToObj(i -> postBytes(small, path, largest, i % 2 == 0)).toList();
    assertThat(uploads.stream().map(upload -> upload.join().statusCode())).containsOnly(200);
    assertThat(postBytes(small, path, new byte[largest.length + 1], true).join().statusCode())
        .isEqualTo(413);
    try (Socket socket = begin(small, path, largest.length + 1)) {
      assertThat(statusLine(socket)).endsWith("413");
    }
  }
}
