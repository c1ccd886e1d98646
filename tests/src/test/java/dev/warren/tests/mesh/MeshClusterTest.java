package dev.warren.tests.mesh;

import static dev.warren.tests.harness.Waiting.eventually;
import static dev.warren.tests.mesh.Meshes.peer;
import static dev.warren.tests.mesh.Meshes.settle;
import static dev.warren.tests.mesh.Meshes.subscribe;
import static dev.warren.tests.mesh.Meshes.uri;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.faults.CheckedConsumer;
import dev.warren.tests.faults.Checker;
import dev.warren.tests.faults.NumberedPublisher;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@WarrenOnly
class MeshClusterTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  @Test
  void aLinkGoesOnThroughAnotherNodeAndAnyNodeCanProbeIt(WarrenProcess shop) throws Exception {
    WarrenCluster hub = CLUSTERS.of(3);
    hub.nodes().forEach(node -> node.withSettings("cluster_name = hub", Meshes.EXCHANGES));
    hub.start();
    String uris =
        uri("guest", hub.node(1).port(), "/") + " " + uri("guest", hub.node(2).port(), "/");
    shop.withSettings("cluster_name = shop", Meshes.EXCHANGES, "mesh.peers.hub.uri = " + uris)
        .start();
    WarrenProcess aside = hub.node(3);
    for (WarrenProcess site : List.of(aside, shop)) {
      try (Connection connection = site.connect()) {
        Channel channel = connection.createChannel();
        channel.exchangeDeclare("md", "direct", true);
        subscribe(channel, "q", "md", site.equals(shop) ? "shop" : "hub");
      }
    }
    eventually(
        () -> assertThat(peer(aside, "/", "shop").path("state").asText()).isEqualTo("running"));
    settle(aside);
    hub.nodes().forEach(hub::awaitVotes);
    Checker atHub = new Checker();
    Checker atShop = new Checker();

    try (var fromHub = NumberedPublisher.start(aside.broker(), "md", "shop", List.of(atShop));
        var fromShop = NumberedPublisher.start(shop.broker(), "md", "hub", List.of(atHub))) {
      fromHub.awaitProgress();
      hub.node(peer(aside, "/", "shop").path("node").asText().equals("n1") ? 1 : 2).kill();
      fromHub.awaitProgress();
      settle(aside);
      fromShop.awaitProgress();
    }
    settle(aside, shop);

    for (WarrenProcess site : List.of(aside, shop)) {
      Checker checker = site.equals(shop) ? atShop : atHub;
      // The probe does not wait for the last step, from one shard to another.
      eventually(
          () -> {
            CheckedConsumer.audit(site.broker(), "q", checker);
            assertThat(checker.faults()).isEqualTo(Checker.Faults.NONE);
          });
    }
  }
}
