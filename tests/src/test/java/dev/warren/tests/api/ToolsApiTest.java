package dev.warren.tests.api;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.Inbox;
import dev.warren.tests.harness.Messages;
import dev.warren.tests.harness.WarrenOnly;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Older spellings and rarer routes of the API, which scripts and tools ask for. */
class ToolsApiTest extends ApiTest {
  private static final String RANGES =
      "?lengths_age=60&lengths_incr=5&msg_rates_age=60&msg_rates_incr=5";

  private String node() {
    return Api.encode(api.read("/api/overview").path("node").asText());
  }

  private static void assertHas(JsonNode json, Predicate<JsonNode> kind, String fields) {
    assertThat(fields.split(" ", -1))
        .allMatch(field -> kind.test(json.path(field)), "of the right type in " + json);
  }

  @Test
  void theOverviewAndNodesHaveEveryFieldThatRabbitmqadminRequires() {
    JsonNode overview = api.read("/api/overview");
    assertHas(
        overview,
        JsonNode::isTextual,
        "cluster_name erlang_version erlang_full_version product_name");
    assertHas(overview, JsonNode::isIntegralNumber, "statistics_db_event_queue");
    assertThat(column(overview.path("contexts"), "path")).contains("/");
    JsonNode node = api.read("/api/nodes/" + node());
    assertHas(
        node,
        JsonNode::isIntegralNumber,
        "uptime run_queue processors fd_total proc_total mem_limit");
    assertThat(node.path("proc_used").asLong()).isBetween(1L, node.path("proc_total").asLong());
    assertThat(node.path("enabled_plugins")).map(JsonNode::asText).contains("rabbitmq_management");
    assertThat(column(node.path("applications"), "name")).contains("rabbit");
  }

  @Test
  @WarrenOnly
  void thePartsOfANodesMemoryAddUp() {
    JsonNode memory = api.read("/api/nodes/" + node() + "/memory").path("memory");
    assertHas(
        memory, JsonNode::isIntegralNumber, "queue_procs metadata_store_ets msg_index atom binary");
    long rss = memory.at("/total/rss").asLong();
    assertThat(rss).isGreaterThan(10_000_000);
    assertThat(memory.valueStream().mapToLong(JsonNode::asLong).sum())
        .isEqualTo(Math.max(rss, memory.at("/total/allocated").asLong()));
    api.get("/api/nodes/none/memory").expect(404);
  }

  @Test
  void aWatchedQueueOrExchangeHasSamples() throws Exception {
    String path = "/api/queues/" + v + "/q";
    api.put(path, json("{'durable':true}")).expect(201);
    List<String> watched = List.of(path + RANGES, "/api/exchanges/" + v + "/amq.default" + RANGES);
    watched.forEach(api::read);
    try (var connection = connect(api)) {
      connection.createChannel().basicPublish("", "q", null, new byte[1]);
    }
    eventually(
        () -> {
          JsonNode queue = api.read(watched.get(0));
          assertThat(queue.at("/messages_details/rate").isNumber()).isTrue();
          assertThat(queue.at("/messages_details/samples/0/sample").asInt()).isOne();
          assertThat(queue.at("/message_stats/publish_details/samples/0/sample").asInt()).isOne();
          assertThat(
                  api.read(watched.get(1))
                      .at("/message_stats/publish_in_details/samples/0/sample")
                      .asInt())
              .isOne();
        });
  }

  @Test
  void limitsAndOperatorPoliciesAreParametersToo() {
    String limits = "/api/parameters/vhost-limits/" + v + "/limits";
    api.put("/api/vhost-limits/" + v + "/max-connections", json("{'value':9}")).expect(204);
    api.put(limits, json("{'value':{'max-queues':5}}")).expect(204);
    assertThat(api.read(limits).path("value"))
        .hasToString(json("{'max-queues':5}"))
        .isEqualTo(api.read("/api/vhost-limits/" + v).at("/0/value"));
    api.delete(limits).expect(204);
    api.get(limits).expect(404);

    String policy = "/api/parameters/operator_policy/" + v + "/cap";
    api.put(
            policy,
            json(
                "{'value':{'pattern':'a','definition':{'max-length':1},'priority':0,'apply-to':'queues'}}"))
        .expect(201);
    assertThat(api.read("/api/operator-policies/" + v + "/cap").path("definition"))
        .isEqualTo(api.read(policy).at("/value/definition"));
  }

  @Test
  @WarrenOnly
  void aPolicymakerCannotLiftALimitThatWay() throws Exception {
    user("policymaker", ".*")
        .put("/api/parameters/vhost-limits/" + v + "/limits", json("{'value':{}}"))
        .expect(401);
  }

  @Test
  void aUserMayComeWithTheOlderFlagAHashFromTheApiAndPermissions() {
    String name = userName();
    String hash = api.read("/api/auth/hash_password/secret").path("ok").asText();
    api.put(
            "/api/users/" + name,
            json(
                "{'password_hash':'%s','administrator':true,'permissions':{'%s':{'configure':'a','write':'b','read':'c'}}}",
                hash, vhost))
        .expect(201);
    assertThat(column(api.as(name, "secret").read("/api/users/" + name + "/permissions"), "write"))
        .containsExactly("b");
  }

  @Test
  void theCallsOfMaintenanceScriptsAreAnswered() {
    api.put(
            "/api/queues/" + v + "/q",
            json("{'durable':true,'arguments':{'x-queue-type':'quorum'}}"))
        .expect(201);
    assertThat(column(api.read("/api/queues/quorum/" + v + "/q/status"), "Raft State"))
        .containsExactly("leader");
    api.post("/api/rebalance/queues", "").expect(204);
    api.post("/api/vhosts/" + v + "/start/" + node(), "").expect(204);
    api.get("/api/healthchecks/node/" + node()).expect(200);
    api.get("/api/health/checks/quorum-queues-without-elected-leaders/all-vhosts/pattern/q")
        .expect(200);
    assertThat(api.anonymous().read("/api/version"))
        .isEqualTo(api.read("/api/overview").path("rabbitmq_version"));
    assertThat(api.send("OPTIONS", "/api/queues/" + v + "/q", "").expect(200).header("allow"))
        .contains("GET", "PUT", "DELETE");
  }

  @Test
  void aVhostsQueueTypeHasAnOlderSpelling() {
    api.put("/api/vhosts/" + v, json("{'defaultqueuetype':'quorum'}")).expect(204);
    assertThat(api.read("/api/vhosts/" + v).at("/metadata/default_queue_type").asText())
        .isEqualTo("quorum");
    api.put("/api/vhosts/" + v, json("{'default_queue_type':''}")).expect(204);
  }

  @Test
  @WarrenOnly
  void aQueueShowsItsDeclarerMemoryCapacityAndIdleness() throws Exception {
    Api user = user("management", ".*");
    String path = "/api/queues/" + v + "/q";
    api.put("/api/queues/" + v + "/other", "{}").expect(201);
    try (var connection = connect(user)) {
      var channel = connection.createChannel();
      channel.queueDeclare("q", true, false, false, null);
      assertThat(column(user.read("/api/users/" + user.user() + "/queues"), "name"))
          .containsExactly("q");
      assertThat(api.read(path).get("consumer_capacity").asDouble()).isZero();
      channel.basicQos(1);
      Inbox.manualAck(channel, "q");
      assertThat(api.read(path).get("consumer_utilisation").asDouble()).isOne();

      Messages.send(channel, "q", "held", "waiting");

      eventually(() -> assertThat(api.read(path).path("idle_since").asText()).endsWith("+00:00"));
      assertThat(api.read(path).get("memory").asLong()).isPositive();
      assertThat(api.read(path).get("consumer_capacity").asDouble()).isLessThan(0.5);
    }
  }
}
