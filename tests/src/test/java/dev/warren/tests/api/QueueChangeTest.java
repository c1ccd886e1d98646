package dev.warren.tests.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenOnly;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

@WarrenOnly
class QueueChangeTest extends ApiTest {
  private final String queue = "/api/queues/" + v + "/q";

  private Api.Reply patch(Api caller, String arguments) {
    return caller.send("PATCH", queue, json("{'arguments':%s}", json(arguments)));
  }

  @Test
  void newArgumentsActOnTheMessagesThatItKeepsAndOnLaterDeclarations() throws Exception {
    try (Connection connection = connect(api)) {
      Channel channel = connection.createChannel();
      channel.queueDeclare("dead", true, false, false, null);
      Map<String, Object> first = Map.of("x-expires", 3_600_000, "x-max-message-size", 100);
      channel.queueDeclare("q", true, false, false, first);
      Messages.send(channel, "q", "a", "b", "c");

      patch(
              api,
              "{'x-expires':null,'x-max-length':2,'x-dead-letter-exchange':'','x-dead-letter-routing-key':'dead'}")
          .expect(204);

      Messages.awaitReady(channel, "dead", 1);
      assertThat(Messages.drain(channel, "dead")).containsExactly("a");
      assertThat(Messages.drain(channel, "q")).containsExactly("b", "c");
      assertThat(api.read(queue).get("arguments").fieldNames())
          .toIterable()
          .contains("x-max-message-size", "x-max-length")
          .doesNotContain("x-expires");
      channel.queueDeclare(
          "q",
          true,
          false,
          false,
          Map.of(
              "x-max-message-size",
              100,
              "x-max-length",
              2,
              "x-dead-letter-exchange",
              "",
              "x-dead-letter-routing-key",
              "dead"));
      assertThatThrownBy(() -> channel.queueDeclare("q", true, false, false, first))
          .rootCause()
          .hasMessageContaining("reply-code=406");
    }
  }

  @Test
  void prioritiesAndASingleActiveConsumerCanBeTurnedOnAndOff() throws Exception {
    try (Connection connection = connect(api)) {
      Channel channel = connection.createChannel();
      channel.queueDeclare("q", true, false, false, null);
      Messages.send(channel, "q", "old");
      patch(api, "{'x-max-priority':5,'x-single-active-consumer':true}").expect(204);
      Messages.publish(
          channel, "", "q", Messages.PERSISTENT.builder().priority(3).build(), "urgent");
      patch(api, "{'x-max-priority':null}").expect(204);

      Inbox active = Inbox.autoAck(channel, "q");
      Inbox waiting = Inbox.autoAck(channel, "q");
      Messages.send(channel, "q", "1", "2");
      assertThat(active.nextBodies(4)).containsExactly("urgent", "old", "1", "2");

      patch(api, "{'x-single-active-consumer':null}").expect(204);
      Messages.send(channel, "q", "3", "4");
      assertThat(List.of(active.nextBodies(1).get(0), waiting.nextBodies(1).get(0)))
          .containsExactlyInAnyOrder("3", "4");
    }
  }

  @Test
  void aWrongChangeIsRefusedWholeWithItsCause() {
    api.put(queue, json("{'durable':true,'arguments':{'x-queue-type':'quorum'}}")).expect(201);
    Map.of(
            "{'x-max-length':1,'x-queue-type':'classic'}", "'x-queue-type' of queue 'q'",
            "{'x-queue-type':null}", "cannot be changed",
            "{'x-key-header':'id'}", "'x-key-header' of queue 'q'",
            "{'x-max-length':1,'x-message-ttl':-1}", "invalid arg 'x-message-ttl'",
            "{'x-dead-letter-routing-key':'k'}", "routing_key_but_no_dlx_defined",
            "[]", "must be an object",
            "{},'durable':false", "only a queue's 'arguments'")
        .forEach(
            (change, cause) -> assertThat(patch(api, change).expect(400).reason()).contains(cause));
    assertThat(api.read(queue).get("arguments")).hasToString(json("{'x-queue-type':'quorum'}"));
  }

  @Test
  void aDeadLetterExchangeNeedsThePermissionsOfADeclaration() throws Exception {
    api.put(queue, "{}").expect(201);
    Api user = user("management", "^q$");
    patch(user, "{'x-max-length':5}").expect(204);
    assertThat(patch(user, "{'x-dead-letter-exchange':'amq.topic'}").expect(401).reason())
        .contains("amq.topic");
  }

  @Test
  void simultaneousChangesOfDifferentArgumentsAllHold() {
    api.put(queue, "{}").expect(201);
    IntStream.range(0, 8)
        .mapToObj(
            i ->
                CompletableFuture.supplyAsync(
                    () -> patch(api, "{'note-" + i + "':1}"), task -> new Thread(task).start()))
        .toList()
        .forEach(reply -> reply.join().expect(204));
    assertThat(api.read(queue).get("arguments").fieldNames())
        .toIterable()
        .filteredOn(key -> key.startsWith("note-"))
        .hasSize(8);
  }

  @Test
  void aLinksQueueKeepsItsArgumentsAndNoOtherBecomesOne() {
    api.put(queue, "{}").expect(201);
    patch(api, "{'x-internal-purpose':'shovel'}").expect(400);
    api.delete(queue).expect(204);
    api.put(queue, json("{'arguments':{'x-internal-purpose':'shovel'}}")).expect(201);
    assertThat(patch(api, "{'x-max-length':0}").expect(401).reason()).contains("belongs to a link");
  }
}
