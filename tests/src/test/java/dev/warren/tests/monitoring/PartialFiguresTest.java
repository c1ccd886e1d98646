package dev.warren.tests.monitoring;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@WarrenOnly
class PartialFiguresTest {
  private static final String PARTIAL = "x-warren-partial";
  private static final String MAJORITY = "x-warren-majority";

  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  @Test
  void aBacklogThatCannotBeCountedNeverReadsAsZero() throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3).start();
    WarrenProcess first = cluster.node(1);
    Api api = first.api();
    try (Connection connection = first.connect()) {
      Channel channel = connection.createChannel();
      channel.queueDeclare("backlog", true, false, false, null);
      Messages.send(channel, "backlog", "a", "b", "c");
    }
    cluster.nodes().forEach(cluster::awaitVotes);
    eventually(
        () -> {
          Api.Reply whole = api.get("/api/overview");
          assertThat(whole.headers().map()).doesNotContainKeys(PARTIAL, MAJORITY);
          assertThat(whole.json().path("partial").asText()).isEqualTo("false");
          assertThat(whole.json().at("/queue_totals/messages").asInt()).isEqualTo(3);
          assertThat(first.metrics().get("/metrics").text())
              .contains("\nrabbitmq_queue_messages ", "\nwarren_queue_figures_partial 0");
        });
    onlyTheLastServingNodeNeedsForce(api);

    cluster.node(3).kill();
    eventually(
        () -> {
          Api.Reply most = api.get("/api/overview");
          assertThat(most.header(PARTIAL)).isEqualTo("no answer from node n3");
          assertThat(most.json().at("/queue_totals/partial").asText()).isEqualTo("false");
          assertThat(most.json().at("/queue_totals/messages").asInt()).isEqualTo(3);
          assertThat(most.json().path("majority").asBoolean()).isTrue();
        });

    cluster.node(2).kill();
    eventually(
        () -> {
          JsonNode overview = api.read("/api/overview?lengths_age=10&lengths_incr=5");
          assertThat(overview.path("majority").asText()).isEqualTo("false");
          assertThat(overview.path("missing_nodes")).hasToString("[\"n2\",\"n3\"]");
          assertThat(overview.at("/queue_totals/partial").asBoolean()).isTrue();
          assertThat(overview.at("/queue_totals/messages_details/samples/0/partial").asBoolean())
              .isTrue();
          assertThat(first.metrics().get("/metrics").text())
              .contains("\nwarren_queue_figures_partial 1", "\nwarren_cluster_majority 0")
              .doesNotContain("\nrabbitmq_queue_messages ", "\nwarren_messages_parked ");
        });
    for (String list : List.of("vhosts", "queues", "exchanges", "connections", "contracts")) {
      assertThat(api.get("/api/" + list).header(PARTIAL)).as(list).contains("nodes n2, n3");
    }
    assertThat(api.get("/api/users").header(MAJORITY)).isEqualTo("lost");
    assertThat(api.anonymous().get("/api/users").headers().map()).doesNotContainKey(MAJORITY);
    Cli.Result status = Cli.of(api).run("status").expect(6);
    assertThat(status.out()).containsPattern("Messages ready +at least 0");
    assertThat(status.err()).contains("partial", "no figures for", "majority");
    requestsToAQueueThatIsDownSaySo(api);
  }

  private static void requestsToAQueueThatIsDownSaySo(Api api) {
    String queue = "/api/queues/%2F/backlog";
    String all = "{\"action\":\"delete\",\"all\":true}";
    List<CompletableFuture<Api.Reply>> replies =
        Stream.<Supplier<Api.Reply>>of(
                () -> api.get(queue + "/messages"),
                () -> api.post(queue + "/messages/preview", "{\"all\":true}"),
                () -> api.post(queue + "/jobs", all),
                () -> api.delete(queue + "/contents"))
            .map(call -> CompletableFuture.supplyAsync(call, task -> new Thread(task).start()))
            .toList();
    for (CompletableFuture<Api.Reply> reply : replies) {
      assertThat(reply.join().expect(503).reason()).contains("queue 'backlog'", "is down");
    }
  }

  private static void onlyTheLastServingNodeNeedsForce(Api api) throws Exception {
    api.put("/api/nodes/n2/drain", "").expect(204);
    api.put("/api/nodes/n3/drain", "").expect(204);
    assertThat(api.put("/api/nodes/n1/drain", "").expect(409).json().path("error").asText())
        .isEqualTo("last_serving_node");
    assertThat(Cli.of(api).run("cluster", "drain", "n1").err()).contains("--force");
    api.get("/api/health/checks/is-in-service").expect(200);
    Cli.of(api).ok("cluster", "drain", "n1", "--force");
    api.get("/api/health/checks/is-in-service").expect(503);
    for (String node : List.of("n1", "n2", "n3")) {
      api.delete("/api/nodes/" + node + "/drain").expect(204);
    }
  }
}
