package dev.warren.tests.webhooks;

import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Messages.send;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@WarrenOnly
class WebhookRestartTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  private final CountDownLatch killed = new CountDownLatch(1);

  private static void fill(WarrenProcess node) throws Exception {
    try (Connection connection = node.connect()) {
      Channel channel = connection.createChannel();
      channel.queueDeclare(
          "crm", true, false, false, Map.of("x-queue-type", "quorum", "x-delivery-limit", 3));
      send(channel, "crm", "bad", "good");
    }
  }

  /** It leaves the third attempt unanswered until the crash. */
  private MockEndpoint refusingBad() throws IOException {
    var endpoint = new MockEndpoint();
    endpoint.answer(
        call -> {
          boolean goesOn = call.attempt() < 3 || killed.await(1, TimeUnit.MINUTES);
          return goesOn && call.body().equals("bad") ? 500 : 200;
        });
    return endpoint;
  }

  @Test
  void anotherNodeTakesOverAndGoesOnCounting() throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3).start();
    fill(cluster.node(1));
    try (var endpoint = refusingBad()) {
      var hook = new TestWebhook(cluster.node(1).api(), "crm");
      hook.define(endpoint.url() + "/hush?k=hush", WithWebhook.QUICK, "'bearer-token': 'hush'");
      endpoint.await(3);
      String runner = hook.link().status().path("node").asText();
      WarrenProcess victim = cluster.node(Integer.parseInt(runner.replaceAll("\\D", "")));
      WarrenProcess survivor = cluster.node(victim.equals(cluster.node(1)) ? 2 : 1);
      victim.kill();
      killed.countDown();

      eventually().atMost(Duration.ofMinutes(1)).until(() -> endpoint.tries().contains("good#1"));
      // The try that the crash cut short may or may not count.
      assertThat(endpoint.tries())
          .startsWith("bad#1", "bad#2", "bad#3")
          .endsWith("bad#4", "good#1")
          .containsOnlyOnce("bad#1", "bad#2");
      try (Connection connection = survivor.connect()) {
        eventually()
            .ignoreExceptions()
            .until(() -> drain(connection.createChannel(), "amq.parked").equals(List.of("bad")));
      }
      for (WarrenProcess node : cluster.nodes()) {
        assertThat(node.output()).doesNotContain("hush");
      }
    }
  }

  @Test
  void failuresOutlastACrash(WarrenProcess warren) throws Exception {
    fill(warren.start());
    try (var endpoint = refusingBad()) {
      var hook = new TestWebhook(warren.api(), "crm");
      hook.define(endpoint.url() + "/hush?k=hush", WithWebhook.QUICK, "'secret': 'hush'");
      endpoint.await(3);
      assertThat(warren.api().get("/api/audit").text()).contains("crm").doesNotContain("hush");
      warren.kill();
      killed.countDown();
      warren.start();

      hook.link().await("forwarded", 1);
      assertThat(endpoint.tries())
          .containsExactly("bad#1", "bad#2", "bad#3", "bad#3", "bad#4", "good#1");
      assertThat(warren.metrics().get("/metrics").text())
          .containsPattern("warren_link_messages_skipped_total\\{.*kind=\"webhook\".*} 1");
      assertThat(warren.output()).contains("webhook 'crm'").doesNotContain("hush");
    }
  }
}
