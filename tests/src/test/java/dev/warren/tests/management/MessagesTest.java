package dev.warren.tests.management;

import static dev.warren.tests.harness.Messages.PERSISTENT;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenOnly;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MessagesTest extends BrokerTest {
  private Api api;

  @BeforeEach
  void connectOverHttp(Api shared) {
    api = shared;
  }

  private static String path(String queue) {
    return "/api/queues/%2F/" + queue;
  }

  private JsonNode get(String queue, int count, String mode) {
    return api.post(
            path(queue) + "/get",
            "{\"count\":%d,\"ackmode\":\"%s\",\"encoding\":\"auto\"}".formatted(count, mode))
        .expect(200)
        .json();
  }

  private JsonNode finish(String queue, String job) {
    return awaitEnd(start(queue, job));
  }

  private String start(String queue, String job) {
    return api.post(path(queue) + "/jobs", job).expect(202).json().path("id").asText();
  }

  private JsonNode awaitEnd(String id) {
    return eventually()
        .until(
            () -> api.read("/api/jobs/" + id),
            now -> !now.path("state").asText().equals("running"));
  }

  private static String[] numbered(int count) {
    return IntStream.range(0, count).mapToObj(i -> "m" + i).toArray(String[]::new);
  }

  @Test
  void publishesAndGetsWithProperties() throws Exception {
    String queue = queue();
    String message =
        """
        {"routing_key":"%s","payload":"/wAB","payload_encoding":"base64",
         "properties":{"delivery_mode":2,"message_id":"e-1","headers":{"site":"dc1"}}}""";
    String publish = "/api/exchanges/%2F/amq.default/publish";
    assertThat(api.post(publish, message.formatted(queue)).expect(200).text())
        .isEqualTo("{\"routed\":true}");
    assertThat(api.post(publish, message.formatted(uniqueName())).expect(200).text())
        .isEqualTo("{\"routed\":false}");

    JsonNode got = get(queue, 5, "ack_requeue_false");
    assertThat(got).hasSize(1);
    assertThat(got.findValuesAsText("payload")).containsExactly("/wAB");
    assertThat(got.at("/0/payload_encoding").asText()).isEqualTo("base64");
    assertThat(got.at("/0/properties/headers/site").asText()).isEqualTo("dc1");
    assertThat(got.at("/0/properties/message_id").asText()).isEqualTo("e-1");
    assertThat(get(queue, 5, "ack_requeue_false")).isEmpty();
  }

  @Test
  void purges() throws Exception {
    String queue = queue();
    Messages.send(channel, queue, "a", "b");
    api.delete(path(queue) + "/contents").expect(204);
    assertThat(channel.messageCount(queue)).isZero();
  }

  @Test
  @WarrenOnly
  void lookingIsNoDelivery() throws Exception {
    String queue = queue(Map.of("x-queue-type", "quorum", "x-delivery-limit", 1));
    Messages.send(channel, queue, "a", "b", "c");
    for (String mode : List.of("ack_requeue_true", "reject_requeue_true", "reject_requeue_true")) {
      JsonNode seen = get(queue, 2, mode);
      assertThat(seen.findValuesAsText("payload")).containsExactly("a", "b");
      assertThat(seen.findValuesAsText("message_count")).containsExactly("2", "1");
    }
    assertThat(channel.basicGet(queue, true).getEnvelope().isRedeliver()).isFalse();
  }

  @Test
  @WarrenOnly
  void browsesByPageInOrderOfDeliveryAndSearches() throws Exception {
    String queue = queue(Map.of("x-max-priority", 5));
    Messages.send(channel, queue, numbered(2_500));
    Messages.publish(
        channel,
        "",
        queue,
        PERSISTENT.builder().priority(5).headers(Map.of("who", "Zoë")).build(),
        "urgent");
    channel.basicGet(queue, false);

    var bodies = new ArrayList<String>();
    for (String after = ""; after != null; ) {
      JsonNode page = api.read(path(queue) + "/messages?limit=500&after=" + after);
      bodies.addAll(page.findValuesAsText("payload"));
      after = page.path("next").textValue();
    }
    assertThat(bodies).hasSize(2_501).startsWith("urgent").endsWith(numbered(2_500));
    assertThat(api.read(path(queue) + "/messages?search=M2499").findValuesAsText("payload"))
        .containsExactly("m2499");
    assertThat(
            api.read(path(queue) + "/messages?search=" + Api.encode("zoë"))
                .findValuesAsText("state"))
        .containsExactly("unacked");
    assertThat(api.get(path(queue) + "/messages?after=x").expect(400).reason()).contains("id");
  }

  @Test
  @WarrenOnly
  void redrivesToTheQueueThatEachDiedInAndNoOther() throws Exception {
    String exchange = exchange("fanout");
    String dead = queue();
    Map<String, Object> toDead =
        Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", dead);
    List<String> failing = List.of(queue(toDead), queue(toDead));
    String healthy = boundQueue(exchange, "");
    for (String queue : failing) {
      channel.queueBind(queue, exchange, "");
    }
    Messages.publish(channel, exchange, "employee", PERSISTENT, "record");
    for (String queue : failing) {
      channel.basicReject(channel.basicGet(queue, false).getEnvelope().getDeliveryTag(), false);
    }
    Messages.send(channel, dead, "never died");
    Messages.awaitReady(channel, dead, 3);

    JsonNode job = finish(dead, "{\"action\":\"redrive\",\"all\":true}");

    assertThat(List.of(job.path("done").asInt(), job.path("skipped").asInt()))
        .containsExactly(2, 1);
    for (String queue : failing) {
      Messages.awaitReady(channel, queue, 1);
      var envelope = channel.basicGet(queue, true).getEnvelope();
      assertThat(List.of(envelope.getExchange(), envelope.getRoutingKey()))
          .containsExactly(exchange, "employee");
    }
    assertThat(Messages.drain(channel, healthy)).containsExactly("record");
    assertThat(Messages.drain(channel, dead)).containsExactly("never died");
  }

  @Test
  @WarrenOnly
  void movesCopiesAndDeletesASelection() throws Exception {
    String from = queue();
    String to = queue();
    Messages.send(channel, from, "keep", "copy me", "delete", "move");
    List<String> ids = api.read(path(from) + "/messages").findValuesAsText("id");

    finish(from, "{\"action\":\"copy\",\"search\":\"copy\",\"to\":\"" + to + "\"}");
    finish(from, "{\"action\":\"delete\",\"ids\":[\"" + ids.get(2) + "\"]}");
    finish(from, "{\"action\":\"move\",\"ids\":[\"" + ids.get(3) + "\"],\"to\":\"" + to + "\"}");
    api.post(path(from) + "/jobs", "{\"action\":\"delete\"}").expect(400);

    Messages.awaitReady(channel, to, 2);
    assertThat(Messages.drain(channel, from)).containsExactly("keep", "copy me");
    assertThat(Messages.drain(channel, to)).containsExactly("copy me", "move");
  }

  @Test
  @WarrenOnly
  void anIdFromAnEarlierQueueOfTheSameNameSelectsNothing() throws Exception {
    String queue = queue();
    Messages.send(channel, queue, "seen");
    String id = api.read(path(queue) + "/messages").at("/items/0/id").asText();
    channel.queueDelete(queue);
    channel.queueDeclare(queue, true, false, false, null);
    Messages.send(channel, queue, "never seen");

    finish(queue, "{\"action\":\"delete\",\"ids\":[\"" + id + "\"]}");

    assertThat(Messages.drain(channel, queue)).containsExactly("never seen");
  }

  @Test
  @WarrenOnly
  void whatAFullQueueRefusesStays() throws Exception {
    String from = queue();
    String to = queue(Map.of("x-max-length", 1, "x-overflow", "reject-publish"));
    Messages.send(channel, from, "a", "b");
    assertThat(
            finish(from, "{\"action\":\"move\",\"all\":true,\"to\":\"" + to + "\"}")
                .path("skipped")
                .asInt())
        .isEqualTo(1);
    assertThat(Messages.drain(channel, from)).containsExactly("b");
  }

  @Test
  @WarrenOnly
  void aJobEndsWhereTheQueueEndedWhenItBegan() throws Exception {
    String queue = queue();
    Messages.send(channel, queue, numbered(2_500));
    JsonNode job = finish(queue, "{\"action\":\"copy\",\"all\":true,\"to\":\"" + queue + "\"}");
    assertThat(List.of(job.path("total").asInt(), job.path("done").asInt()))
        .containsExactly(2_500, 2_500);
    assertThat(channel.messageCount(queue)).isEqualTo(5_000);
  }

  @Test
  @WarrenOnly
  void aCancelledJobStopsBetweenMessagesAndLosesNone() throws Exception {
    String queue = queue();
    Messages.send(channel, queue, numbered(30_000));
    String rotate = "{\"action\":\"move\",\"all\":true,\"to\":\"" + queue + "\"}";
    // Again, should a job end before its cancellation arrives.
    eventually(
        () -> {
          String id = start(queue, rotate);
          api.delete("/api/jobs/" + id).expect(204);
          JsonNode job = awaitEnd(id);
          assertThat(job.path("state").asText()).isEqualTo("cancelled");
          assertThat(job.path("done").asInt()).isLessThan(30_000);
        });
    assertThat(channel.messageCount(queue)).isEqualTo(30_000);
  }

  @Test
  @WarrenOnly
  void aPausedQueueTakesMessagesAndDeliversNone() throws Exception {
    String queue = queue();
    Inbox inbox = Inbox.autoAck(channel, queue);
    api.put(path(queue) + "/pause", "").expect(204);
    Messages.send(channel, queue, "waits");
    assertThat(channel.basicGet(queue, true)).isNull();
    assertThat(channel.messageCount(queue)).isEqualTo(1);
    api.delete(path(queue) + "/pause").expect(204);
    assertThat(inbox.nextBodies(1)).containsExactly("waits");
  }

  @Test
  @WarrenOnly
  void aJobPushesNothingOutAndSaysWhatItSkipped() throws Exception {
    String source = queue();
    String target = queue(Map.of("x-max-length", 3, "x-max-length-bytes", 20));
    Messages.send(channel, target, "own");
    Messages.send(channel, source, "held", "far larger than the target", "1", "2", "3", "4");
    channel.basicGet(source, false);

    JsonNode job = finish(source, "{\"action\":\"move\",\"all\":true,\"to\":\"" + target + "\"}");

    assertThat(
            job.path("skipped_because")
                .valueStream()
                .map(each -> each.path("reason").asText() + " " + each.path("count")))
        .containsExactly("held 1", "full 2", "too_large 1");
    assertThat(Messages.drain(channel, target)).containsExactly("own", "1", "2");
    assertThat(Messages.drain(channel, source))
        .containsExactly("far larger than the target", "3", "4");
  }
}
