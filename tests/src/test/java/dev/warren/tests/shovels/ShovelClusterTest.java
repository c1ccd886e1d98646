package dev.warren.tests.shovels;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.WarrenCluster;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A cluster runs a shovel from the shared broker, and is asked on another node. */
class ShovelClusterTest extends WithShovel {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  @Test
  @Timeout(value = 5, unit = TimeUnit.MINUTES)
  void whatItHoldsSurvivesItsNodeAndAPauseIsCompleteWhenAnswered() throws Exception {
    String source = queue(Map.of("x-queue-type", "quorum", "x-delivery-limit", 0));
    String exchange = exchange("direct");
    fill(source, numbers(0, 20));
    WarrenCluster cluster = CLUSTERS.of(3).start();
    var first = new TestShovel(cluster.node(1).api(), "s");
    first.define(
        "'src-uri': '%s', 'src-queue': '%s', 'dest-uri': '%s', 'dest-exchange': '%s'",
        foreign.uri(), source, remote, exchange);
    eventually(
        () -> assertThat(api.read("/api/queues/%2F/" + source).path("messages").asInt(1)).isZero());
    int runner = nodeOf(first);

    cluster.node(runner).kill();
    channel.queueBind(to, exchange, source);

    assertThat(Inbox.autoAck(channel, to).nextBodies(20)).isEqualTo(numbers(0, 20));
    int successor = nodeOf(new TestShovel(cluster.node(runner % 3 + 1).api(), "s"));
    Api bystander = cluster.node(6 - runner - successor).api();
    new TestShovel(bystander, "s").await("backlog", 0);
    eventually().until(() -> channel.consumerCount(source) == 1);
    bystander.put("/api/links/%2F/shovel/s/pause", "").expect(204);
    assertThat(channel.consumerCount(source)).isZero();
    assertThat(bystander.get("/api/links").header("x-warren-partial")).contains("no answer");
  }

  private static int nodeOf(TestShovel running) {
    return Integer.parseInt(running.status().path("node").asText().replaceAll("\\D", ""));
  }
}
