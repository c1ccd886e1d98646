package dev.warren.tests.api;

import static dev.warren.tests.api.ApiTest.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Requests that reach different nodes at the same moment. */
@WarrenOnly
class SimultaneousChangesTest {
  private static final int ROUNDS = 10;

  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  @Test
  void endAsIfOneHadComeAfterTheOther() throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3).start();
    cluster.nodes().forEach(cluster::awaitVotes);
    Api one = cluster.node(1).api();
    Api two = cluster.node(2).api();
    Api three = cluster.node(3).api();
    for (int round = 0; round < ROUNDS; round++) {
      editsOfAVhostAllCount(one, two, three, "v" + round);
      editsOfAUserAllCount(one, two, three, "u" + round);
    }
    three.put("/api/nodes/n3/drain", "").expect(204);
    for (int round = 0; round < ROUNDS; round++) {
      assertThat(
              together(
                  List.of(
                      () -> one.put("/api/nodes/n1/drain", ""),
                      () -> two.put("/api/nodes/n2/drain", ""))))
          .containsExactlyInAnyOrder(204, 409);
      one.delete("/api/nodes/n1/drain").expect(204);
      one.delete("/api/nodes/n2/drain").expect(204);
    }
  }

  private static void editsOfAVhostAllCount(Api one, Api two, Api three, String name) {
    String vhost = "/api/vhosts/" + name;
    String limits = "/api/vhost-limits/" + name;
    one.put(vhost, "").expect(201);

    assertThat(
            together(
                List.of(
                    () -> one.post(vhost + "/deletion/protection", ""),
                    () ->
                        two.put(vhost, json("{'description':'d','protected_from_deletion':false}")),
                    () ->
                        three.post(
                            "/api/definitions",
                            json("{'vhosts':[{'name':'" + name + "','tags':['t']}]}")),
                    () -> one.put(limits + "/max-queues", json("{'value':1}")),
                    () -> two.put(limits + "/max-connections", json("{'value':2}")))))
        .containsOnly(204);

    JsonNode after = one.read(vhost);
    assertThat(after.path("protected_from_deletion").asBoolean()).isTrue();
    assertThat(after.path("description").asText()).isEqualTo("d");
    assertThat(after.path("tags")).hasToString(json("['t']"));
    assertThat(one.read(limits).at("/0/value")).extracting(JsonNode::asInt).containsOnly(1, 2);
  }

  private static void editsOfAUserAllCount(Api one, Api two, Api three, String name) {
    String user = "/api/users/" + name;
    String limits = "/api/user-limits/" + name;
    one.put(user, json("{'tags':'management'}")).expect(201);

    assertThat(
            together(
                List.of(
                    () -> one.put(user, json("{'tags':'viewer'}")),
                    () -> two.put(limits + "/max-channels", json("{'value':1}")),
                    () -> three.put(limits + "/max-connections", json("{'value':2}")))))
        .containsOnly(204);

    assertThat(one.read(user).path("tags")).hasToString(json("['viewer']"));
    assertThat(one.read(user).path("limits")).extracting(JsonNode::asInt).containsOnly(1, 2);
  }

  private static List<Integer> together(List<Supplier<Api.Reply>> calls) {
    List<CompletableFuture<Api.Reply>> replies =
        calls.stream()
            .map(call -> CompletableFuture.supplyAsync(call, task -> new Thread(task).start()))
            .toList();
    return replies.stream().map(reply -> reply.join().status()).toList();
  }
}
