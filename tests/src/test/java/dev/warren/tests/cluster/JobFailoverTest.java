package dev.warren.tests.cluster;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@WarrenOnly
class JobFailoverTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();
  private static final String SOURCE = "/api/queues/%2F/source";

  @Test
  void aStepThatWasCommittedAndNotAnsweredIsCountedAsDone() throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3).start();
    try (Connection connection = cluster.node(1).connect()) {
      Channel channel = connection.createChannel();
      channel.queueDeclare("source", true, false, false, null);
      Messages.send(channel, "source", "a", "b", "c");
    }
    String leaderName = cluster.node(1).api().read(SOURCE).path("leader").asText();
    List<WarrenProcess> nodes = new ArrayList<>(cluster.nodes());
    nodes.sort(Comparator.comparing(node -> !cluster.nameOf(node).equals(leaderName)));
    WarrenProcess leader = nodes.get(0);
    WarrenProcess ofTarget = nodes.get(1);
    WarrenProcess ofJob = nodes.get(2);
    assertThat(cluster.nameOf(leader)).isEqualTo(leaderName);
    Api api = ofJob.api();
    api.put(
            "/api/policies/%2F/alone",
            """
            {"pattern": "^target$", "definition": {"ha-mode": "nodes", "ha-params": ["%s"]}}"""
                .formatted(cluster.nameOf(ofTarget)))
        .expect(201);

    try (Connection connection = ofJob.connect()) {
      Channel channel = connection.createChannel();
      channel.queueDeclare("target", true, false, false, null);
      // A step is answered only once its messages have arrived.
      ofTarget.signal("STOP");
      String move = "{\"action\": \"move\", \"all\": true, \"to\": \"target\"}";
      String job =
          "/api/jobs/" + api.post(SOURCE + "/jobs", move).expect(202).json().path("id").asText();
      Messages.awaitReady(channel, "source", 0);
      leader.kill();
      ofTarget.signal("CONT");

      eventually(() -> assertThat(api.read(job).path("state").asText()).isEqualTo("done"));
      assertThat(api.read(job).path("done").asInt()).isEqualTo(3);
      assertThat(api.read(job).path("skipped").asInt()).isZero();
      assertThat(Messages.drain(channel, "target")).containsExactly("a", "b", "c");
    }
  }
}
