package dev.warren.tests.access;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@WarrenOnly
class HardenedClusterTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();

  private static final String NEW_SECRET = "cluster.secret = the-next-secret-of-this-cluster";

  @Test
  void auditsAccessOnEveryNodeWhileItsSecretChanges() throws Exception {
    WarrenCluster cluster = CLUSTERS.of(3);
    for (int number : List.of(2, 3)) {
      cluster
          .node(number)
          .withSettings(NEW_SECRET, "cluster.previous_secret = " + WarrenCluster.SECRET);
    }
    WarrenProcess first =
        cluster
            .node(1)
            .withSettings(
                "log.console.formatter = json",
                "prometheus.authentication.enabled = true",
                "credential_validator.min_length = 8");
    cluster.start();
    Api api = first.api();

    assertThat(
            api.put("/api/users/ann", "{\"password\":\"hunter2\",\"tags\":\"\"}")
                .expect(400)
                .reason())
        .contains("minimum required password length is 8");
    api.post("/api/definitions", "{\"users\":[{\"name\":\"ann\",\"password\":\"hunter2\"}]}")
        .expect(400);
    api.put("/api/users/ann", "{\"password\":\"long-enough\",\"tags\":\"management\"}").expect(201);
    assertThat(first.metrics().get("/metrics").expect(401).header("www-authenticate"))
        .contains("Basic");
    first.metrics().as("ann", "long-enough").get("/metrics").expect(401);
    first.metrics().as("guest", "guest").get("/metrics").expect(200);

    api.anonymous()
        .post("/api/login", "{\"username\":\"ann\",\"password\":\"long-enough\"}")
        .expect(200);
    api.as("ann", "long-enough").get("/api/auth/hash_password/hunter2").expect(401);
    api.as("hunter2", "ann").get("/api/whoami").expect(401);
    ConnectionFactory ann = first.broker().factory();
    ann.setUsername("ann");
    assertThatIOException().isThrownBy(ann::newConnection);
    ann.setPassword("long-enough");
    assertThatIOException().isThrownBy(ann::newConnection);
    try (Connection connection = first.connect()) {
      Channel channel = connection.createChannel();
      channel.queueDeclare("salaries", true, false, false, null);
      Messages.publish(channel, "", "salaries", Messages.PERSISTENT, "confidential");
      assertThatIOException()
          .isThrownBy(() -> channel.queueDeclare("amq.mine", true, false, false, null));
    }
    api.get("/api/queues/%2F/salaries/messages").expect(200);

    Api second = cluster.node(2).api();
    eventually(
        () ->
            assertThat(entries(second, "/reads")).containsExactly("messages.read guest salaries"));
    eventually(
        () ->
            assertThat(entries(second, "/logins"))
                .contains(
                    "login.console ann password",
                    "login.api guest password",
                    "login.amqp guest PLAIN"));
    eventually(
        () ->
            assertThat(entries(second, "/refusals"))
                .contains(
                    "login.api (unknown) password: Not_Authorized",
                    "login.amqp ann PLAIN: invalid credentials")
                .anyMatch(entry -> entry.startsWith("access.amqp ann access to vhost"))
                .anyMatch(entry -> entry.startsWith("access.amqp guest"))
                .anyMatch(entry -> entry.startsWith("access.api ann metrics"))
                .anyMatch(
                    entry ->
                        entry.startsWith("access.api ann GET /api/auth/hash_password/:password")));
    assertThat(entries(second, "")).containsExactly("user.put guest ann");
    assertThat(Cli.of(second).run("audit", "reads").expect(0).out()).contains("salaries");

    assertThat(first.terminate()).isZero();
    List<JsonNode> lines = new ArrayList<>();
    for (String line : first.output().lines().toList()) {
      lines.add(new ObjectMapper().readTree(line));
    }
    assertThat(lines)
        .map(line -> line.path("event").asText())
        .doesNotContain("")
        .contains("node.started", "audit.user.put", "audit.login.amqp", "node.stopped");
    assertThat(lines).map(line -> line.at("/audit/target").asText()).contains("salaries");
    assertThat(first.output()).doesNotContain("hunter2", "long-enough", "confidential");

    first.withSettings(NEW_SECRET).start();
    try (Connection connection = first.connect()) {
      assertThat(Messages.drain(connection.createChannel(), "salaries"))
          .containsExactly("confidential");
    }
  }

  private static List<String> entries(Api api, String kind) {
    return api.read("/api/audit" + kind)
        .valueStream()
        .map(
            entry ->
                Stream.of("action", "user", "target")
                    .map(key -> entry.path(key).asText())
                    .collect(Collectors.joining(" ")))
        .toList();
  }
}
