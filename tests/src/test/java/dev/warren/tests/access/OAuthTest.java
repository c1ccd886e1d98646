package dev.warren.tests.access;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.qpid.protonj2.client.Client;
import com.rabbitmq.qpid.protonj2.client.ConnectionOptions;
import com.rabbitmq.qpid.protonj2.client.DeliveryState;
import com.rabbitmq.qpid.protonj2.client.Message;
import com.rabbitmq.qpid.protonj2.client.ReceiverOptions;
import com.rabbitmq.qpid.protonj2.client.SenderOptions;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Cli;
import dev.warren.tests.harness.Clusters;
import dev.warren.tests.harness.IdentityProvider;
import dev.warren.tests.harness.Waiting;
import dev.warren.tests.harness.WarrenCluster;
import dev.warren.tests.harness.WarrenOnly;
import dev.warren.tests.harness.WarrenProcess;
import dev.warren.tests.shovels.TestShovel;
import dev.warren.tests.webhooks.MockEndpoint;
import dev.warren.tests.webhooks.TestWebhook;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tokens of a real OpenID Connect server, on a cluster of three. */
@WarrenOnly
class OAuthTest {
  @RegisterExtension static final Clusters CLUSTERS = new Clusters();
  private static final String ALL = "rabbitmq.configure:*/* rabbitmq.write:*/* rabbitmq.read:*/*";
  private static IdentityProvider provider;
  private static WarrenCluster cluster;
  private static WarrenProcess node;

  @BeforeAll
  static void start() throws IOException {
    provider = new IdentityProvider();
    cluster = CLUSTERS.sharedOf(3);
    cluster.nodes().forEach(each -> each.withSettings(provider.settings()));
    node = cluster.start().nodes().get(0);
    cluster.nodes().get(2).api().read("/api/whoami");
  }

  @AfterAll
  static void stop() {
    provider.close();
  }

  private static Connection connect(WarrenProcess to, String token) throws Exception {
    ConnectionFactory factory = to.broker().factory();
    factory.setAutomaticRecoveryEnabled(false);
    factory.setUsername("ignored");
    factory.setPassword(token);
    return factory.newConnection();
  }

  @Test
  void scopesGiveTheRightsOnEveryNode() throws Exception {
    String token =
        provider.token("usual", "payroll", "rabbitmq.configure:%2F/hr.* rabbitmq.tag:monitoring");
    for (WarrenProcess each : cluster.nodes()) {
      try (Connection connection = connect(each, token)) {
        Channel channel = connection.createChannel();
        channel.queueDeclare("hr.people", true, false, false, null);
        assertThatThrownBy(() -> channel.queueDeclare("crm", true, false, false, null))
            .cause()
            .hasMessageContaining("refused for user 'payroll'");
      }
      assertThat(
              each.api().send("GET", "/api/whoami", "", "Authorization", "Bearer " + token).text())
          .contains("\"name\":\"payroll\"", "[\"monitoring\"]", "\"is_internal_user\":false");
    }
    assertThatThrownBy(() -> connect(node, provider.token("stranger", "payroll", ALL)))
        .isInstanceOf(AuthenticationFailureException.class);
    assertThat(node.output()).contains("audience").doesNotContain(token);
    node.api().get("/api/health/checks/auth-backends").expect(200);
  }

  @Test
  void anAmqp10ClientRenewsItsTokenAndConsumesOnEveryNode() throws Exception {
    node.api().put("/api/queues/%2F/renewed", "{\"durable\": true}").expect(201);
    long patienceMs = Waiting.PATIENCE.toMillis();
    try (Client clients = Client.create()) {
      for (WarrenProcess each : cluster.nodes()) {
        var login =
            new ConnectionOptions()
                .user("ignored")
                .password(provider.token("usual", "erp", "rabbitmq.write:*/*"));
        var client = clients.connect(each.broker().uri().getHost(), each.port(), login);
        Map<String, Object> paired = Map.of("paired", true);
        var replies =
            client.openReceiver(
                "/management", new ReceiverOptions().linkName("pair").properties(paired));
        replies.openFuture().get(patienceMs, TimeUnit.MILLISECONDS);
        client
            .openSender("/management", new SenderOptions().linkName("pair").properties(paired))
            .send(
                Message.create(provider.token("usual", "erp", ALL).getBytes(StandardCharsets.UTF_8))
                    .subject("PUT")
                    .to("/auth/tokens"));
        assertThat(replies.receive(patienceMs, TimeUnit.MILLISECONDS).message().subject())
            .isEqualTo("204");

        client
            .openSender("/queues/renewed")
            .send(Message.create("a").durable(true))
            .awaitAccepted(patienceMs, TimeUnit.MILLISECONDS);
        var receiver =
            client.openReceiver(
                "/queues/renewed", new ReceiverOptions().creditWindow(0).autoAccept(false));
        receiver
            .openFuture()
            .get(patienceMs, TimeUnit.MILLISECONDS)
            .addCredit(5)
            .drain()
            .get(patienceMs, TimeUnit.MILLISECONDS);
        receiver
            .tryReceive()
            .disposition(DeliveryState.modified(false, false, Map.of("x-seen", true)), true);
        var again = receiver.addCredit(1).receive(patienceMs, TimeUnit.MILLISECONDS).accept();
        assertThat(again.message().annotation("x-seen")).isEqualTo(true);
        client.close();
      }
    }
  }

  @Test
  void aCommandTakesAToken() throws Exception {
    String token = provider.token("usual", "ops", "rabbitmq.tag:administrator");
    assertThat(Cli.of(node.api()).with("WARREN_TOKEN", token + "\r\n").ok("users"))
        .contains("guest");
  }

  @Test
  void expiryClosesAConsumer() {
    node.api().put("/api/queues/%2F/expiry", "{\"durable\": true}").expect(201);
    AtomicReference<Connection> expiring = new AtomicReference<>();
    eventually()
        .ignoreExceptions()
        .untilAsserted(
            () -> {
              expiring.set(connect(cluster.node(2), provider.token("brief", "crm", ALL)));
              expiring
                  .get()
                  .createChannel()
                  .basicConsume("expiry", true, (tag, message) -> {}, tag -> {});
            });
    eventually(
        () -> assertThat(expiring.get().getCloseReason()).hasMessageContaining("has expired"));
  }

  @Test
  void anAdministratorsLinkRenewsItsTokenOnOneConnection() throws Exception {
    String keys = "'src-uri': 'amqp://', 'src-queue': 'from', 'dest-queue': 'to', 'dest-uri': '%s'";
    Api policymaker =
        node.api().as("", provider.token("usual", "p", ALL + " rabbitmq.tag:policymaker"));
    try (MockEndpoint tokens = new MockEndpoint();
        TestShovel shovel = new TestShovel(node.api(), "renewing")) {
      String uri =
          "amqp://127.0.0.1:%d?token_endpoint=%s/token&client_id=dc2&client_secret=hush"
              .formatted(node.port(), tokens.url());
      new TestShovel(policymaker, shovel.name())
          .define(keys, uri)
          .awaitError("retrying", "only an administrator's link");
      assertThat(tokens.calls()).isEmpty();

      issue(tokens, ALL);
      shovel.define(keys, uri).await("state", "running");
      eventually(() -> assertThat(connectionsOf("dc2")).hasSize(1));
      List<String> before = connectionsOf("dc2");
      tokens.await(tokens.calls().size() + 1);
      assertThat(policymaker.get(shovel.path()).text())
          .contains("client_secret=****")
          .doesNotContain("hush");
      assertThat(connectionsOf("dc2")).isEqualTo(before);

      // Only the next token's scopes can close it, as the tokens themselves last for an hour.
      issue(tokens, "rabbitmq.read:elsewhere/*");
      eventually(() -> assertThat(connectionsOf("dc2")).isEmpty());
    }
  }

  private static void issue(MockEndpoint tokens, String scopes) {
    String answer =
        "{\"expires_in\": 1, \"access_token\": \"" + provider.token("usual", "dc2", scopes) + "\"}";
    tokens.answer(call -> call.reply(answer));
  }

  private static List<String> connectionsOf(String user) {
    return node.api()
        .read("/api/connections")
        .valueStream()
        .filter(each -> each.path("user").asText().equals(user))
        .map(each -> each.path("name").asText())
        .toList();
  }

  @Test
  void aWebhookGetsItsTokenAndKeepsItsSecret() throws Exception {
    try (Connection guest = node.connect();
        MockEndpoint endpoint = new MockEndpoint();
        TestWebhook hook = new TestWebhook(node.api(), "hook")) {
      Channel channel = guest.createChannel();
      channel.queueDeclare("hook", true, false, false, null);
      channel.basicPublish("", "hook", null, new byte[1]);
      String client =
          "'client-id': 'hooks', 'scope': 'rabbitmq.tag:management', 'token-endpoint': '%s/token', 'client-secret': '%s'";
      hook.define(endpoint.url(), client.formatted(provider.url("usual"), "hush"));

      String sent = endpoint.await(1).get(0).header("authorization");
      assertThat(node.api().send("GET", "/api/whoami", "", "Authorization", sent).text())
          .contains("hooks");
      assertThat(node.api().get(hook.path()).text()).contains("****").doesNotContain("hush");
      hook.put(endpoint.url(), client.formatted(provider.url("usual"), "****")).expect(204);
      hook.put(endpoint.url(), client.formatted(endpoint.url(), "****")).expect(400);
    }
  }

  @Test
  void aLinkHasTheScopesOfTheTokenThatSavedIt() {
    String token =
        provider.token(
            "usual",
            "author",
            "rabbitmq.tag:policymaker rabbitmq.configure:*/{sub}* rabbitmq.read:*/{sub}* rabbitmq.write:*/*");
    try (TestShovel own = new TestShovel(node.api().as("", token), "own");
        TestShovel other = new TestShovel(own.api(), "other")) {
      String keys =
          "'src-uri': 'amqp://', 'dest-uri': 'amqp://', 'src-queue': '%s', 'dest-queue': 'author.out'";
      own.define(keys, "author.in").await("state", "running");
      other.define(keys, "theirs").awaitError("retrying", "refused for user 'author'");
      assertThat(own.status().path("author").asText()).isEqualTo("oauth2:author");
      assertThat(own.status().path("author_expires_at").isNumber()).isTrue();
    }
  }

  @Test
  void onlyAnAdministratorsLinkOutlastsTheTokenThatSavedIt() {
    String keys =
        "'src-uri': 'amqp://', 'dest-uri': 'amqp://', 'src-queue': 'a', 'dest-queue': 'b'";
    try (TestShovel lasting = new TestShovel(node.api(), "administrator");
        TestShovel ending = new TestShovel(node.api(), "policymaker")) {
      for (String tag : List.of(lasting.name(), ending.name())) {
        eventually(
            () ->
                new TestShovel(
                        node.api()
                            .as("", provider.token("brief", "ann", ALL + " rabbitmq.tag:" + tag)),
                        tag)
                    .define(keys));
      }
      ending.awaitError("retrying", "the token that saved it has expired");
      lasting.await("state", "running");
      assertThat(lasting.status().path("author").asText()).isEqualTo("oauth2/second:ann");
    }
  }
}
