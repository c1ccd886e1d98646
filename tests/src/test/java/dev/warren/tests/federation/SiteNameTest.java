package dev.warren.tests.federation;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Connection;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import dev.warren.tests.shovels.TestShovel;
import java.util.List;
import org.junit.jupiter.api.Test;

@WarrenOnly
class SiteNameTest extends BrokerTest {
  private static final String IMPORT =
      "{\"global_parameters\": [{\"name\": \"cluster_name\", \"value\": \"imported\"}]}";

  private static String nameOf(WarrenProcess site) {
    return site.api().read("/api/cluster-name").path("name").asText();
  }

  @Test
  void twoDefaultSitesEachGetEverything(WarrenProcess one, WarrenProcess two) throws Exception {
    String exchange = exchange("fanout");
    String link = "exchange amq.fanout from up (" + exchange + ")";
    one.launch();
    two.start();
    assertThat(one.awaitPortOrExit()).isTrue();
    for (WarrenProcess site : List.of(one, two)) {
      site.api().put("/api/queues/%2F/copy", "{\"durable\": true}").expect(201);
      site.api().post("/api/bindings/%2F/e/amq.fanout/q/copy", "{}").expect(201);
      String upstream =
          "{'value': {'uri': '%s', 'exchange': '%s', 'expires': 60000}}"
              .formatted(TestShovel.uri(broker.uri().getPort()), exchange);
      site.api()
          .put("/api/parameters/federation-upstream/%2F/up", upstream.replace('\'', '"'))
          .expect(201);
      String policy = "{'pattern': 'amq.fanout', 'definition': {'federation-upstream': 'up'}}";
      site.api().put("/api/policies/%2F/p", policy.replace('\'', '"')).expect(201);
      new TestShovel(site.api(), link).await("state", "running");
    }
    String drawn = nameOf(one);
    one.terminate();

    Messages.publish(channel, exchange, "", Messages.PERSISTENT, "a", "b", "c");
    one.start();

    assertThat(nameOf(one)).isEqualTo(drawn).isNotEqualTo(nameOf(two));
    for (WarrenProcess site : List.of(one, two)) {
      try (Connection there = site.connect()) {
        assertThat(Inbox.autoAck(there.createChannel(), "copy").nextBodies(3))
            .containsExactly("a", "b", "c");
      }
    }
    String former = nameOf(two);
    channel.queueDeclarePassive("federation: " + exchange + " -> " + former + ":amq.fanout");
    two.api().post("/api/definitions", IMPORT);
    assertThat(nameOf(two)).isEqualTo("imported");
    two.api().put("/api/cluster-name", "{\"name\": \"" + exchange + "\"}").expect(204);
    two.api().post("/api/links/%2F/federation/" + Api.encode(link) + "/restart", "").expect(204);
    awaitNotFound(
        probe ->
            probe.queueDeclarePassive("federation: " + exchange + " -> " + former + ":amq.fanout"));
  }

  @Test
  void theSettingsOutrankAnImportButNotAnAdministrator(WarrenProcess site) throws Exception {
    site.withSettings("cluster_name = dc1").start();

    site.api().post("/api/definitions", IMPORT);
    site.api().get("/api/global-parameters/cluster_name").expect(200);
    assertThat(nameOf(site)).isEqualTo("dc1");

    site.api().put("/api/cluster-name", "{\"name\": \"dc9\"}").expect(204);
    assertThat(nameOf(site)).isEqualTo("dc9");
  }
}
