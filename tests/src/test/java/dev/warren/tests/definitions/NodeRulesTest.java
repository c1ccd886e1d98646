package dev.warren.tests.definitions;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.DefaultSaslConfig;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.ChannelAction;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.Refusal;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

@WarrenOnly
class NodeRulesTest {
  @Test
  void aNewVhostGetsItsDefaultsHoweverItIsMade(WarrenProcess warren) throws Exception {
    Api api =
        warren
            .withSettings(
                "password_hashing_module = rabbit_password_hashing_sha512",
                "default_users.mon.password = mon-pw",
                "default_users.mon.tags = monitoring",
                "default_users.mon.write = ^$",
                "default_limits.vhosts.1.pattern = ^dev",
                "default_limits.vhosts.1.max_queues = 10",
                "default_policies.operator.cap.vhost_pattern = ^dev",
                "default_policies.operator.cap.message_ttl = 1m30s",
                "cluster_tags.region = eu",
                "node_tags.rack = 7",
                "anonymous_login_user = mon",
                "anonymous_login_pass = mon-pw",
                "vhost_max = 3")
            .start()
            .api();
    api.put("/api/vhosts/dev1", "{}").expect(201);
    api.post("/api/definitions", "{\"vhosts\": [{\"name\": \"dev2\"}]}").expect(204);

    for (String vhost : List.of("dev1", "dev2")) {
      assertThat(api.read("/api/vhost-limits/" + vhost).at("/0/value/max-queues").asInt())
          .isEqualTo(10);
      assertThat(
              api.read("/api/operator-policies/" + vhost + "/cap")
                  .at("/definition/message-ttl")
                  .asInt())
          .isEqualTo(90_000);
    }
    assertThat(api.read("/api/operator-policies/%2F")).isEmpty();
    assertThat(api.read("/api/users/mon/permissions").findValuesAsText("write"))
        .containsExactly("^$", "^$", "^$");
    assertThat(api.put("/api/vhosts/dev3", "{}").expect(400).reason())
        .isEqualTo("cannot create vhost 'dev3': vhost limit of 3 is reached");
    api.post("/api/definitions", "{\"vhosts\": [{\"name\": \"dev3\"}]}").expect(400);

    api.put("/api/users/app", "{\"password\": \"pw\", \"tags\": \"\"}").expect(201);
    assertThat(api.read("/api/users").findValuesAsText("hashing_algorithm"))
        .containsOnly("rabbit_password_hashing_sha512");
    assertThat(api.read("/api/overview").at("/cluster_tags/region").asText()).isEqualTo("eu");
    assertThat(api.read("/api/overview").at("/node_tags/rack").asText()).isEqualTo("7");

    ConnectionFactory anonymous = warren.broker().factory();
    anonymous.setSaslConfig(DefaultSaslConfig.ANONYMOUS);
    try (Connection connection = anonymous.newConnection()) {
      assertThat(
              Refusal.provoke(
                      connection.createChannel(), ch -> ch.basicPublish("", "q", null, new byte[0]))
                  .text())
          .contains("for user 'mon'");
    }
  }

  @Test
  void limitsAndDisabledFeaturesRefuseAsInRabbitMq(WarrenProcess warren) throws Exception {
    warren
        .withSettings(
            "cluster_queue_limit = 1",
            "cluster_exchange_limit = 0",
            "channel_max_per_node = 2",
            "consumer_max_per_channel = 1",
            "runtime_parameters.limits.federation-upstream-set = 1",
            "queue_types.stream.enabled = false",
            "deprecated_features.permit.transient_nonexcl_queues = false",
            "quorum_queue.property_equivalence.relaxed_checks_on_redeclaration = true",
            "product.name = Acme")
        .start();
    try (Connection connection = warren.connect()) {
      assertThat(connection.getServerProperties().get("product")).hasToString("Acme");
      Channel channel = connection.createChannel();
      channel.queueDeclare("q", true, false, false, Map.of("x-queue-type", "quorum"));
      channel.queueDeclare("q", true, false, false, Map.of("x-queue-type", "classic"));
      assertThat(Refusal.provoke(channel, ch -> ch.queueDeclare("r", true, false, false, null)))
          .isEqualTo(
              Refusal.ofChannel(
                  406,
                  "PRECONDITION_FAILED - cannot declare queue 'r': queue limit in cluster (1) is reached"));
    }
    assertThat(refusal(warren, ch -> ch.exchangeDeclare("x", "direct")))
        .isEqualTo(
            Refusal.ofChannel(
                406,
                "PRECONDITION_FAILED - cannot declare exchange 'x' in vhost '/': exchange limit of 0 is reached"));
    assertThat(refusal(warren, ch -> ch.queueDeclare("t", false, false, false, null)).text())
        .endsWith("transient_nonexcl_queues is false");
    assertThat(
            refusal(
                warren,
                ch -> {
                  ch.basicConsume("q", new DefaultConsumer(ch));
                  ch.basicConsume("q", new DefaultConsumer(ch));
                }))
        .isEqualTo(
            Refusal.ofConnection(
                530, "NOT_ALLOWED - reached maximum (1) of consumers per channel"));

    Api api = warren.api();
    // The channels of the aborted connections count until their queues have heard of their end.
    eventually()
        .ignoreException(IOException.class)
        .untilAsserted(() -> assertThatTheThirdChannelIsRefused(warren));
    String stream = "{\"durable\": true, \"arguments\": {\"x-queue-type\": \"stream\"}}";
    assertThat(api.put("/api/queues/%2F/s", stream).expect(400).reason())
        .endsWith("queue_types.stream.enabled is false");
    String sets = "/api/parameters/federation-upstream-set/%2F/";
    String set = "{\"value\": [{\"upstream\": \"u\"}]}";
    api.put(sets + "a", set).expect(201);
    api.put(sets + "a", set).expect(204);
    assertThat(api.put(sets + "b", set).expect(400).reason()).endsWith("is limited to 1");
  }

  private static void assertThatTheThirdChannelIsRefused(WarrenProcess warren) throws Exception {
    Connection other = warren.connect();
    try {
      other.createChannel();
      assertThat(refusal(warren, ch -> ch.getConnection().createChannel()).text())
          .endsWith("has reached the maximum allowed limit of (2)");
    } finally {
      other.abort();
    }
  }

  private static Refusal refusal(WarrenProcess warren, ChannelAction action) throws Exception {
    Connection connection = warren.connect();
    try {
      return Refusal.provoke(connection.createChannel(), action);
    } finally {
      connection.abort();
    }
  }

  @Test
  void otherSwitchesTakeEffect(WarrenProcess warren) throws Exception {
    Api api =
        warren
            .withSettings(
                "deprecated_features.permit.global_qos = false",
                "deprecated_features.permit.queue_master_locator = false",
                "exchange_types.local_random.enabled = false",
                "shovel.topology.predeclared = true")
            .start()
            .api();

    assertThat(
            refusal(
                    warren,
                    ch ->
                        ch.queueDeclare(
                            "q", true, false, false, Map.of("x-queue-master-locator", "random")))
                .text())
        .endsWith("queue_master_locator is false");
    assertThat(refusal(warren, ch -> ch.exchangeDeclare("x", "x-local-random")).text())
        .endsWith("disabled by configuration");
    try (Connection connection = warren.connect()) {
      Channel channel = connection.createChannel();
      channel.queueDeclare("q", true, false, false, null);
      Messages.send(channel, "q", "a", "b", "c");
      channel.basicQos(1, true);
      assertThat(Inbox.manualAck(channel, "q").nextBodies(1)).containsExactly("a");
      assertThat(Inbox.manualAck(channel, "q").nextBodies(1)).containsExactly("b");
      assertThat(channel.messageCount("q")).isOne();
    }
    api.put(
            "/api/parameters/shovel/%2F/s",
            "{'value': {'src-uri': 'amqp://', 'src-queue': 'absent', 'dest-uri': 'amqp://', 'dest-queue': 'q'}}"
                .replace('\'', '"'))
        .expect(201);
    eventually(() -> assertThat(api.read("/api/links").toString()).contains("queue 'absent'"));
    api.get("/api/queues/%2F/absent").expect(404);
  }
}
