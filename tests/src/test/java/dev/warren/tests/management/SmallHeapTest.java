package dev.warren.tests.management;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@WarrenOnly
class SmallHeapTest {
  private static final String QUEUE = "/api/queues/%2F/zeros";
  private static final String GET = "{\"count\":100,\"ackmode\":\"%s\",\"encoding\":\"auto\"}";
  private static final int MESSAGES = 100;

  @Test
  void requestsThatSwellAsJsonDoNotHaltTheNode(WarrenProcess node) throws Exception {
    Api api = node.withJavaOptions("-Xmx128m").start().api();
    String values = "{\"arguments\":[" + "{},".repeat(3_000_000) + "{}]}";
    assertThat(api.put(QUEUE, values).expect(400).reason()).contains("too many values");

    try (Connection connection = node.connect()) {
      Channel channel = connection.createChannel();
      channel.queueDeclare("zeros", true, false, false, null);
      Messages.send(
          channel,
          "zeros",
          Collections.nCopies(MESSAGES, "\0".repeat(200_000)).toArray(String[]::new));
      List<CompletableFuture<Api.Reply>> looks =
          Stream.generate(
                  () ->
                      CompletableFuture.supplyAsync(
                          () -> api.post(QUEUE + "/get", GET.formatted("ack_requeue_true")),
                          task -> new Thread(task).start()))
              .limit(16)
              .toList();
      assertThat(looks.stream().map(look -> look.join().status()))
          .contains(200)
          .isSubsetOf(200, 503);

      int taken =
          eventually()
              .until(
                  () -> api.post(QUEUE + "/get", GET.formatted("ack_requeue_false")),
                  reply -> reply.status() != 503)
              .expect(200)
              .json()
              .size();
      assertThat(taken).isBetween(1, MESSAGES - 1);
      assertThat(Messages.drain(channel, "zeros")).hasSize(MESSAGES - taken);
    }
  }
}
