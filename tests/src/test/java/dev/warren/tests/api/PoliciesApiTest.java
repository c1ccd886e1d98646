package dev.warren.tests.api;

import static dev.warren.tests.harness.Waiting.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.http.client.domain.PolicyInfo;
import com.rabbitmq.http.client.domain.UpstreamDetails;
import dev.warren.tests.harness.Api;
import dev.warren.tests.harness.WarrenOnly;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PoliciesApiTest extends ApiTest {
  private static PolicyInfo maxLength(String pattern, int priority, int length) {
    return new PolicyInfo(pattern, priority, "queues", Map.of("max-length", length));
  }

  @Test
  void aPolicyReachesAQueueThatExists() throws Exception {
    try (Connection connection = connect(api)) {
      Channel channel = connection.createChannel();
      channel.queueDeclare("q", true, false, false, null);
      user("policymaker", "").client().declarePolicy(vhost, "short", maxLength("^q", 0, 2));
      for (int i = 0; i < 5; i++) {
        channel.basicPublish("", "q", null, new byte[1]);
      }
      eventually(() -> assertThat(channel.messageCount("q")).isEqualTo(2));
    }
    assertThat(client.getPolicies(vhost)).extracting(PolicyInfo::getName).containsExactly("short");
    assertThat(client.getOperatorPolicies(vhost)).isEmpty();
    api.put("/api/policies/" + v + "/bad", json("{'pattern':'','definition':{'odd':1}}"))
        .expect(400);
    api.delete("/api/policies/" + v + "/short").expect(204);
    api.delete("/api/policies/" + v + "/short").expect(404);
  }

  @Test
  @WarrenOnly
  void saysWhichPolicyAQueueObeysAndWhichThatShadows() {
    api.put("/api/queues/" + v + "/q", "{}").expect(201);
    String question = "/api/queues/" + v + "/q/policy";
    assertThat(api.get(question).text())
        .isEqualTo(json("{'policy':null,'operator_policy':null,'shadowed':[],'effective':{}}"));
    client.declarePolicy(vhost, "low", maxLength("", 1, 10));
    client.declarePolicy(vhost, "high", maxLength("^q", 2, 20));
    client.declarePolicy(vhost, "other", maxLength("^x", 3, 30));
    client.declareOperatorPolicy(vhost, "cap", maxLength("", 0, 15));

    JsonNode answer = api.read(question);
    assertThat(answer.at("/policy/name").asText()).isEqualTo("high");
    assertThat(answer.at("/operator_policy/name").asText()).isEqualTo("cap");
    assertThat(column(answer.path("shadowed"), "name")).containsExactly("low");
    assertThat(answer.path("effective")).hasToString(json("{'max-length':15}"));
  }

  @Test
  @WarrenOnly
  void limitsThatAreSetAtTheSameMomentBothHold() {
    for (int round = 1; round <= 10; round++) {
      String value = json("{'value':%d}", round);
      Stream.of("max-queues", "max-connections")
          .map(
              limit ->
                  CompletableFuture.runAsync(
                      () -> api.put("/api/vhost-limits/" + v + "/" + limit, value).expect(204)))
          .toList()
          .forEach(CompletableFuture::join);
      assertThat(api.read("/api/vhost-limits/" + v).at("/0/value"))
          .map(JsonNode::asInt)
          .containsExactly(round, round);
    }
    client.limitMaxNumberOfQueues(vhost, 0);
    api.put("/api/queues/" + v + "/q", "{}").expect(400);
    client.clearMaxQueuesLimit(vhost);
    api.put("/api/queues/" + v + "/q", "{}").expect(201);
    api.put("/api/vhost-limits/" + v + "/max-odd", json("{'value':1}")).expect(400);
  }

  @Test
  void globalParametersHoldAnyJson() {
    String name = unique();
    client.setGlobalParameter(name, Map.of("a", List.of(1)));
    assertThat(client.getGlobalParameter(name).getValue()).isEqualTo(Map.of("a", List.of(1)));
    assertThat(column(api.read("/api/global-parameters"), "name")).contains(name);
    client.deleteGlobalParameter(name);
    api.get("/api/global-parameters/" + name).expect(404);
  }

  @Test
  @WarrenOnly
  void onlyAnAdministratorReadsThePasswordsInUris() throws Exception {
    Api policymaker = user("policymaker", ".*");
    String uri = "amqps://link:hun%40ter%2F2@127.0.0.1:1/v?password=hunter3&heartbeat=5";
    String masked = "amqps://link:****@127.0.0.1:1/v?password=****&heartbeat=5";
    String path = "/api/parameters/federation-upstream/" + v + "/up";
    client.declareUpstream(vhost, "up", new UpstreamDetails().setUri(uri));

    assertThat(client.getUpstreams(vhost).get(0).getValue().getUri()).isEqualTo(uri);
    assertThat(policymaker.read(path).at("/value/uri").asText()).isEqualTo(masked);
    for (String shown :
        List.of(path + "?masked=true", "/api/parameters?masked=true", "/api/audit")) {
      assertThat(api.get(shown).expect(200).text())
          .contains("federation-upstream")
          .doesNotContain("hun@", "hun%40", "hunter");
    }
    api.put(path, json("{'value':{'uri':'%s','max-hops':2}}", masked)).expect(204);
    api.put(path, json("{'value':{'uri':'%s'}}", masked.replace(":1/", ":2/"))).expect(400);
    JsonNode exported = api.read("/api/definitions/" + v).at("/parameters/0/value");
    assertThat(exported).hasToString(json("{'uri':'%s','max-hops':2}", uri));
  }
}
