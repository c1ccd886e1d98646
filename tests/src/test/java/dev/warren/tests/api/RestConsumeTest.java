package dev.warren.tests.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.WarrenOnly;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

@WarrenOnly
class RestConsumeTest extends MessagingTest {
  private static String settle(String queue, Api.Reply delivery, String how) {
    return queue + "/messages/" + delivery.expect(200).header("x-delivery-id") + "/" + how;
  }

  @Test
  void aKeyedQueueNamesTheKeyAsAWebhookDoes() {
    String keyed = declare("keyed", "{'x-key-header':'employeeNo'}");
    app.send("POST", keyed + "/messages", "x", "x-headers", json("{'employeeNo':17}")).expect(200);
    assertThat(app.post(keyed + "/consume?qos=0", "").expect(200).header("x-key")).isEqualTo("17");
  }

  @Test
  void qos0TakesAMessageForGoodAndIsCounted() {
    consume("qos=0").expect(204);
    publish("one").expect(200);
    Api.Reply got = consume("qos=0").expect(200);
    assertThat(got.text()).isEqualTo("one");
    assertThat(got.header("content-type")).isEqualTo("application/json");
    assertThat(got.header("x-delivery-id")).isEmpty();
    awaitFigure("q", "/messages", 0);
    awaitFigure("q", "/message_stats/publish", 1);
    awaitFigure("q", "/message_stats/deliver_get", 1);
    assertThat(api.read("/api/vhosts/" + v).at("/message_stats/ack").asInt()).isOne();
  }

  @Test
  void anAckCountsOnceAndOnlyFromAReaderOfThatQueue() throws Exception {
    publish("one").expect(200);
    Api.Reply got = consume("qos=1");
    consume("qos=1").expect(204);
    Api neighbour = user("", "^other$");
    neighbour.post(settle(q, got, "ack"), "").expect(403);
    neighbour.post(settle(declare("other", "{}"), got, "ack"), "").expect(404);
    app.post(q + "/messages/17/ack", "").expect(404);
    awaitFigure("q", "/messages_unacknowledged", 1);

    app.post(settle(q, got, "ack"), "").expect(204);
    app.post(settle(q, got, "ack"), "").expect(410);
    awaitFigure("q", "/messages", 0);
  }

  @Test
  void aMessageReturnsAfterItsTimeoutAndALateAckIsRefused() {
    publish("one").expect(200);
    Api.Reply first = consume("qos=1&timeout=1");
    assertThat(first.header("x-redelivered")).isEqualTo("false");
    Api.Reply second = consume("qos=1&wait=20").expect(200);
    assertThat(second.text()).isEqualTo("one");
    assertThat(second.header("x-redelivered")).isEqualTo("true");
    app.post(settle(q, first, "ack"), "").expect(410);
    app.post(settle(q, second, "ack"), "").expect(204);
  }

  @Test
  void aNackRequeuesOrDeadLetters() {
    String work =
        declare(
            "work",
            "{'x-delivery-limit':5,'x-dead-letter-exchange':'','x-dead-letter-routing-key':'q'}");
    app.post(work + "/messages", "bad").expect(200);
    app.post(settle(work, app.post(work + "/consume?qos=1", ""), "nack"), "").expect(204);
    Api.Reply again = app.post(work + "/consume?qos=1", "");
    assertThat(again.header("x-header-x-delivery-count")).isEqualTo("1");
    app.post(settle(work, again, "nack?requeue=false"), "").expect(204);
    assertThat(consume("qos=0&wait=20").expect(200).header("x-headers"))
        .contains("x-death", "rejected");
  }

  @Test
  void aWaiterTakesOneMessageAndLeavesAnAutoDeleteQueue() throws Exception {
    api.put("/api/queues/" + v + "/brief", json("{'auto_delete':true}")).expect(201);
    String brief = root + "/queues/brief";
    app.post(brief + "/consume?qos=0&wait=1", "").expect(204);
    var waiting = postBytes(app, brief + "/consume?qos=0&wait=3600", new byte[0], false);
    awaitFigure("brief", "/consumers", 1);
    try (Connection connection = connect(app)) {
      Channel channel = connection.createChannel();
      channel.txSelect();
      channel.basicPublish("", "brief", null, "one".getBytes(UTF_8));
      channel.basicPublish("", "brief", null, "two".getBytes(UTF_8));
      channel.txCommit();
    }
    assertThat(waiting.join().body()).asString(UTF_8).isEqualTo("one");
    Api.Reply next = app.post(brief + "/consume?qos=0", "").expect(200);
    assertThat(next.text()).isEqualTo("two");
    assertThat(next.header("x-redelivered")).isEqualTo("false");
  }

  @Test
  void aWaiterThatHangsUpTakesNothing() throws IOException {
    for (String qos : List.of("0", "1")) {
      Socket socket = begin(app, q + "/consume?wait=60&qos=" + qos, 0);
      awaitFigure("q", "/consumers", 1);
      socket.close();
      awaitFigure("q", "/consumers", 0);
      publish("kept").expect(200);
      assertThat(consume("qos=0").expect(200).header("x-redelivered")).isEqualTo("false");
    }
  }

  @Test
  void aMessageThatCannotBeWrittenReturnsAtOnce() throws IOException {
    assertThat(postBytes(app, q + "/messages", new byte[16 << 20], false).join().statusCode())
        .isEqualTo(200);
    try (Socket socket = begin(app, q + "/consume?qos=1&timeout=1800", 0)) {
      assertThat(statusLine(socket)).endsWith("200");
    }
    awaitFigure("q", "/messages_ready", 1);
  }

  @Test
  void aWaiterHearsOfALostRightAndOfADeletedQueue() {
    var reader = postBytes(app, q + "/consume?qos=1&wait=60", new byte[0], false);
    var guest = postBytes(api, q + "/consume?qos=1&wait=60", new byte[0], false);
    awaitFigure("q", "/consumers", 2);
    permit(app, "", "", "");
    assertThat(reader.join().statusCode()).isEqualTo(403);
    api.delete("/api/queues/" + v + "/q").expect(204);
    assertThat(guest.join().statusCode()).isEqualTo(404);
  }

  @Test
  void waitersAreBoundedAndDeliveriesCountAsChannels() throws IOException {
    List<Socket> waiters = new ArrayList<>();
    try {
      for (int i = 0; i < 256; i++) {
        waiters.add(begin(app, q + "/consume?qos=1&wait=60", 0));
      }
      awaitFigure("q", "/consumers", 256);
      assertThat(consume("qos=1&wait=60").expect(429).reason()).contains("256 waiting requests");
    } finally {
      for (Socket waiter : waiters) {
        waiter.close();
      }
    }
    awaitFigure("q", "/consumers", 0);
    publish("one").expect(200);
    Api.Reply held = consume("qos=1&wait=1");
    api.put("/api/user-limits/" + app.user() + "/max-channels", json("{'value':1}")).expect(204);
    assertThat(consume("qos=1").expect(429).reason()).contains("channels");
    publish("two").expect(429);
    app.post(settle(q, held, "ack"), "").expect(204);
    consume("qos=1").expect(204);
  }

  @Test
  void aStreamKeepsEachNamesPlace() {
    String stream = declare("log", "{'x-queue-type':'stream'}");
    List.of("a", "b", "c").forEach(body -> app.post(stream + "/messages", body).expect(200));
    assertThat(app.post(stream + "/consume?qos=1", "").expect(400).reason()).contains("consumer");
    app.post(stream + "/consume?qos=1&consumer=odd&offset=never", "").expect(400);
    String crm = stream + "/consume?consumer=crm&qos=1";

    Api.Reply first = app.post(crm + "&wait=20", "");
    app.post(crm, "").expect(204);
    app.post(settle(stream, first, "nack"), "").expect(204);
    Api.Reply again = app.post(crm + "&wait=20", "");
    assertThat(List.of(first.text(), again.text())).containsOnly("a");
    assertThat(again.header("x-redelivered")).isEmpty();
    app.post(settle(stream, again, "ack"), "").expect(204);
    assertThat(app.post(crm + "&wait=20&timeout=1", "").text()).isEqualTo("b");
    assertThat(app.post(crm + "&wait=20", "").header("x-header-x-stream-offset")).isEqualTo("1");

    String badge = stream + "/consume?consumer=badge&qos=0&offset=1";
    assertThat(app.post(badge + "&wait=20", "").text()).isEqualTo("b");
    assertThat(app.post(badge + "&wait=20", "").text()).isEqualTo("c");
    app.post(badge, "").expect(204);
  }

  @Test
  void aMessageCannotSpeakForTheServer() throws Exception {
    Map<String, Object> headers =
        Map.of(
            "set-cookie",
            "a=b",
            "x-delivery-id",
            "forged",
            "id",
            " é\r\nx-evil: 1",
            "Bad name\r\n",
            1,
            "huge",
            "h".repeat(7_000));
    try (Connection connection = connect(app)) {
      Channel channel = connection.createChannel();
      for (String type : List.of("text/html", "text/html\r\nx-evil: 1")) {
        var properties =
            new AMQP.BasicProperties.Builder()
                .contentType(type)
                .contentEncoding("gzip")
                .messageId("1\nx-evil: 1")
                .headers(headers);
        channel.basicPublish(
            "", "q", properties.build(), "<script>alert(1)</script>".getBytes(UTF_8));
      }
    }
    for (String type : List.of("text/html", "application/octet-stream")) {
      Api.Reply got = consume("qos=0&wait=20").expect(200);
      assertThat(got.headers().map())
          .doesNotContainKeys("set-cookie", "x-delivery-id", "x-evil", "content-encoding");
      assertThat(got.header("content-type")).isEqualTo(type);
      assertThat(got.header("content-security-policy")).startsWith("sandbox; default-src 'none'");
      assertThat(got.header("x-content-type-options")).isEqualTo("nosniff");
      assertThat(got.header("x-content-encoding")).isEqualTo("gzip");
      assertThat(got.header("x-message-id")).isEqualTo("1%0Ax-evil: 1");
      assertThat(got.header("x-header-id")).isEqualTo("%20%C3%A9%0D%0Ax-evil: 1");
      assertThat(got.header("x-headers")).isEqualTo("{\"Bad name\\r\\n\":1}");
      assertThat(got.header("x-headers-omitted")).isEqualTo("1");
    }
  }

  @Test
  void aBadRequestNamesItsCause() throws Exception {
    Map.of(
            "",
            "qos",
            "qos=2",
            "qos",
            "qos=0&wait=-1",
            "wait",
            "qos=1&timeout=0",
            "timeout",
            "qos=1&consumer=c",
            "streams")
        .forEach((query, cause) -> assertThat(consume(query).expect(400).reason()).contains(cause));
    app.post(root + "/queues/none/consume?qos=0", "").expect(404);
    try (Connection connection = connect(app)) {
      connection.createChannel().queueDeclare("mine", false, true, false, null);
      app.post(root + "/queues/mine/consume?qos=0", "").expect(409);
    }
  }
}
