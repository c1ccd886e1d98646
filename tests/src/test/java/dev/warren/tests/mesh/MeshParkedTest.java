package dev.warren.tests.mesh;

import static dev.warren.tests.harness.Messages.drain;
import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.Sites;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Only {@code strict} has a contract, and a small limit on the size of messages. */
@WarrenOnly
class MeshParkedTest {
  @RegisterExtension static final Sites SITES = new Sites();

  private static final String CONTRACT = "/api/parameters/contract/%2F/ids";

  private static WarrenProcess lax;
  private static WarrenProcess strict;
  private static Channel atLax;
  private static Channel atStrict;

  @BeforeAll
  static void start() throws Exception {
    lax = SITES.named("lax").withSettings(Meshes.EXCHANGES).launch();
    strict =
        SITES.named("strict").withSettings(Meshes.EXCHANGES, "max_message_size = 1000").start();
    assertThat(lax.awaitPortOrExit()).isTrue();
    atLax = lax.connect().createChannel();
    atStrict = strict.connect().createChannel();
    for (Channel channel : List.of(atLax, atStrict)) {
      channel.exchangeDeclare("md", "topic", true);
    }
    Meshes.subscribe(atStrict, "q", "md", "#");
    Meshes.dial(lax, "/", "strict", Meshes.uri("guest", strict.port(), "/"));
    Meshes.settle(lax, strict);
  }

  @AfterAll
  static void disconnect() {
    atLax.getConnection().abort();
    atStrict.getConnection().abort();
  }

  private static void awaitFault(WarrenProcess site, String fault) {
    eventually(
        () -> assertThat(site.api().get(Meshes.HEALTH).expect(503).reason()).contains(fault));
  }

  @Test
  void bothSitesShowParkedEventsUntilTheyAreRedriven() throws Exception {
    strict
        .api()
        .put(CONTRACT, "{\"value\": {\"exchange\": \"md\", \"schema\": {\"required\": [\"id\"]}}}")
        .expect(201);
    atStrict.basicPublish("md", "own", null, Messages.bytes("{}"));
    Messages.publish(atLax, "md", "k", Messages.PERSISTENT, "{}", "{}");

    awaitFault(strict, "2 of its events are parked here (contract 'ids'");
    awaitFault(lax, "it has parked 2 of this site's events (contract 'ids'");
    assertThat(Meshes.peer(strict, "/", "lax").at("/in/parked").asInt()).isEqualTo(2);
    assertThat(Meshes.peer(lax, "/", "strict").at("/out/parked").asInt()).isEqualTo(2);
    assertThat(lax.metrics().get("/metrics").text())
        .contains("warren_mesh_parked_events{at=\"peer\",site=\"strict\",vhost=\"/\"} 2");
    assertThat(Cli.of(lax.api()).run("links", "probe").out())
        .contains("PARKED THERE", "contract 'ids'");

    assertThat(Cli.of(lax.api()).run("contracts", "sites").expect(1).out())
        .contains("only there", "ids v1 on md #, enforce");
    strict.api().delete(CONTRACT).expect(204);
    eventually(
        () -> assertThat(Meshes.peer(lax, "/", "strict").path("contract_differences")).isEmpty());
    strict
        .api()
        .post("/api/queues/%2F/amq.parked/jobs", "{\"action\": \"redrive\", \"all\": true}")
        .expect(202);
    Meshes.settle(lax, strict);
    Messages.awaitReady(atStrict, "q", 3);
    atStrict.queuePurge("q");
  }

  @Test
  void anEventCrossesWhateverThePeersLimitOnSize() throws Exception {
    String large = "x".repeat(5_000);

    Messages.publish(atLax, "md", "k", Messages.PERSISTENT, large);

    Messages.awaitReady(atStrict, "q", 1);
    assertThat(drain(atStrict, "q")).containsExactly(large);
  }
}
