package dev.warren.tests.erasure;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenProcess;
import dev.warren.tests.streams.Streams;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** What the tests of erasures ask of a node. The key is in the header {@code id}. */
public final class Erasing {
  static final String ROUTE = "/api/erasures/%2F";

  private Erasing() {}

  public static void publish(
      Channel channel, String exchange, String routingKey, Object key, String body)
      throws Exception {
    Messages.publish(
        channel,
        exchange,
        routingKey,
        Messages.PERSISTENT.builder().headers(Map.of("id", key)).build(),
        body);
  }

  /** Returns the path of its receipt. */
  public static String begin(WarrenProcess node, String key) {
    return ROUTE
        + "/"
        + node.api()
            .post(ROUTE, "{\"header\": \"id\", \"key\": \"" + key + "\"}")
            .expect(202)
            .json()
            .path("id")
            .asText();
  }

  public static JsonNode dryRun(WarrenProcess node, String key) {
    return node.api()
        .post(ROUTE, "{\"header\": \"id\", \"key\": \"" + key + "\", \"dry_run\": true}")
        .expect(200)
        .json();
  }

  public static JsonNode awaitDone(WarrenProcess node, String receipt) {
    eventually(
        () ->
            assertThat(node.api().read(receipt).toString())
                .contains("\"outstanding\":[]")
                .doesNotContain("running"));
    return node.api().read(receipt);
  }

  /** Returns a line such as {@code dc1 payroll 2} for each queue. */
  public static List<String> counts(JsonNode receipt) {
    return receipt
        .path("sites")
        .valueStream()
        .flatMap(
            site ->
                site.path("queues")
                    .valueStream()
                    .map(
                        queue ->
                            site.path("site").asText()
                                + " "
                                + queue.path("queue").asText()
                                + " "
                                + queue.path("messages")))
        .toList();
  }

  /** Asserts that neither a node's files nor its log have any of these. */
  public static void assertGone(WarrenProcess node, String... texts) throws IOException {
    for (String text : texts) {
      assertThat(Streams.filesWith(node.dataDirectory(), text)).as(text).isEmpty();
      assertThat(node.output()).doesNotContain(text);
    }
  }
}
