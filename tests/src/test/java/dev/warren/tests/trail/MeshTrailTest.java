package dev.warren.tests.trail;

import static dev.warren.tests.harness.Waiting.eventually;
import static dev.warren.tests.trail.Trails.expect;
import static dev.warren.tests.trail.Trails.publish;
import static dev.warren.tests.trail.Trails.subscribe;
import static dev.warren.tests.trail.Trails.take;
import static dev.warren.tests.trail.Trails.trail;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.Proxy;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@WarrenOnly
class MeshTrailTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  private static final String MESH = "mesh.exchanges = ^md";

  @Test
  void eitherSiteAsksTheOtherThroughDelaysKillsAndAFailover(WarrenProcess shop) throws Exception {
    WarrenCluster hub = CLUSTERS.of(3);
    hub.nodes().forEach(node -> node.withSettings("cluster_name = hub", MESH));
    hub.start();
    WarrenProcess aside = hub.node(3);
    Trails.user(aside.api(), "link", "^(md|payroll)$");
    try (Proxy relay = new Proxy(hub.node(2).port())) {
      relay.delay(Duration.ofMillis(25));
      Connection atHub = aside.connect();
      Channel payroll = Trails.open(atHub);
      subscribe(payroll, "payroll", "#", Map.of());
      subscribe(payroll, "secret", "#", Map.of());
      shop.withSettings(
              "cluster_name = shop",
              MESH,
              "mesh.peers.hub.uri = amqp://link:link@127.0.0.1:" + relay.port())
          .start();
      Trails.turnOn(shop.api());
      try (Connection atShop = shop.connect()) {
        Channel hr = Trails.open(atShop);
        subscribe(hr, "till", "#", Map.of());
        eventually(() -> shop.api().get("/api/health/checks/mesh").expect(200));
        publish(hr, "all", 4711);
      }
      payroll.basicAck(take(payroll, "payroll"), false);
      atHub.close();
      String[] atShop = {"shop till waiting", "shop amq.mesh.hub acknowledged"};
      String[] everywhere = {
        atShop[0], atShop[1], "hub payroll acknowledged", "hub secret waiting"
      };
      expect(aside.api(), "4711", everywhere);
      expect(shop.api(), "4711", Arrays.copyOf(everywhere, 3));
      JsonNode event = trail(shop.api(), "4711").path("items").get(0);
      assertThat(event.path("withheld_by")).map(JsonNode::asText).containsExactly("hub");

      relay.swallow(true, true);
      assertThat(trail(shop.api(), "4711").path("unanswered"))
          .map(JsonNode::asText)
          .containsExactly("hub");
      relay.swallow(false, false);
      shop.kill();
      JsonNode alone = trail(aside.api(), "4711");
      assertThat(alone.path("unanswered")).map(JsonNode::asText).containsExactly("shop");
      assertThat(alone.path("items"))
          .singleElement()
          .matches(
              item ->
                  item.path("site").asText().equals("shop")
                      && item.path("id").equals(event.path("id")));

      hub.nodes().forEach(hub::awaitVotes);
      hub.leadFrom(hub.node(1), "payroll");
      hub.node(1).kill();
      shop.start();
      expect(aside.api(), "4711", everywhere);
      eventually(
          () ->
              assertThat(trail(aside.api(), "4711").path("sites"))
                  .hasSize(2)
                  .allMatch(site -> site.path("complete").asBoolean()));
    }
  }
}
