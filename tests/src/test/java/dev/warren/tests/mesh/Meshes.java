package dev.warren.tests.mesh;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.rabbitmq.client.Channel;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;

/** What the tests of the mesh ask of a site. */
final class Meshes {
  static final String EXCHANGES = "mesh.exchanges = ^md";
  static final String HEALTH = "/api/health/checks/mesh";

  private Meshes() {}

  static String uri(String user, int port, String vhost) {
    return "amqp://%s:%s@127.0.0.1:%d/%s".formatted(user, user, port, Api.encode(vhost));
  }

  static void dial(WarrenProcess from, String vhost, String peer, String uri) {
    Api.Reply reply =
        from.api()
            .put(
                "/api/parameters/mesh-peer/" + Api.encode(vhost) + "/" + peer,
                "{\"value\":{\"uri\":\"" + uri + "\"}}");
    assertThat(reply.status()).as(reply.text()).isIn(201, 204);
  }

  /** A probe passes only once earlier bindings are in effect and earlier events have arrived. */
  static void settle(WarrenProcess... sites) {
    for (WarrenProcess site : sites) {
      eventually()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(() -> site.api().get(HEALTH).expect(200));
    }
  }

  static JsonNode peer(WarrenProcess site, String vhost, String name) {
    return site.api()
        .read("/api/mesh")
        .path("peers")
        .valueStream()
        .filter(p -> p.path("vhost").asText().equals(vhost) && p.path("name").asText().equals(name))
        .findAny()
        .orElse(MissingNode.getInstance());
  }

  static void awaitError(WarrenProcess site, String vhost, String name, String error) {
    eventually(() -> assertThat(peer(site, vhost, name).path("error").asText()).contains(error));
  }

  /** Declares a durable queue and binds it. */
  static void subscribe(Channel channel, String queue, String exchange, String key)
      throws IOException {
    channel.queueDeclare(queue, true, false, false, Map.of());
    channel.queueBind(queue, exchange, key);
  }
}
