package dev.warren.tests.monitoring;

import static dev.warren.tests.harness.Api.encode;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.BrokerTest;
import dev.warren.tests.harness.WarrenOnly;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HealthTest extends BrokerTest {
  private static final String CHECKS = "/api/health/checks/";

  @ParameterizedTest
  @ValueSource(
      strings = {
        "alarms",
        "local-alarms",
        "virtual-hosts",
        "node-is-quorum-critical",
        "is-in-service",
        "ready-to-serve-clients",
        "below-node-connection-limit",
        "reached-target-cluster-size",
        "metadata-store/initialized",
        "protocol-listener/amqp,http",
        "certificate-expiration/1/years",
        "quorum-queues-without-elected-leaders/all-vhosts/"
      })
  void aHealthyNodePasses(String check, Api api) {
    assertThat(api.read(CHECKS + check).path("status").asText()).isEqualTo("ok");
  }

  @Test
  void aMissingListenerFailsAndNonsenseIsRefused(Api api) {
    int port = broker.uri().getPort();
    assertThat(api.read(CHECKS + "port-listener/" + port).path("port").asInt()).isEqualTo(port);
    JsonNode missing = api.get(CHECKS + "port-listener/1").expect(503).json();
    assertThat(missing.path("ports")).extracting(JsonNode::asInt).contains(port);
    assertThat(
            api.get(CHECKS + "protocol-listener/mqtt").expect(503).json().at("/missing/0").asText())
        .isEqualTo("mqtt");
    assertThat(api.get(CHECKS + "port-listener/abc").expect(400).reason())
        .isEqualTo("Invalid port");
    api.get(CHECKS + "certificate-expiration/1/aeons").expect(400);
  }

  @Test
  @WarrenOnly
  void theAlivenessTestSendsAMessageThrough(Api api) throws Exception {
    assertThat(api.client().alivenessTest(broker.vhost())).isTrue();

    JsonNode queue = api.read("/api/queues/" + encode(broker.vhost()) + "/aliveness-test");
    assertThat(queue.at("/message_stats/get_no_ack").asLong()).isPositive();
    assertThat(queue.path("messages").asLong(-1)).isZero();
    channel.queueDelete("aliveness-test");
  }
}
