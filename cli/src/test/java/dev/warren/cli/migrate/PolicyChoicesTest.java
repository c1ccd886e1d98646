package dev.warren.cli.migrate;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.cli.api.Json;
import java.util.List;
import org.junit.jupiter.api.Test;

class PolicyChoicesTest {
  private static JsonNode policy(String name, String key, Object value) {
    return Json.object()
        .put("vhost", "/")
        .put("name", name)
        .put("pattern", "")
        .set("definition", Json.object().set(key, Json.MAPPER.valueToTree(value)));
  }

  private static Report review(PolicyKind kind, String obeyed, JsonNode... policies) {
    JsonNode row =
        Json.object()
            .put("vhost", "/")
            .put("name", "q")
            .put("type", "quorum")
            .put(kind.column, obeyed);
    Report report = new Report();
    PolicyChoices.review(
        asked -> asked == kind ? List.of(policies) : List.of(),
        List.of(new OldQueue(row, false)),
        report);
    return report;
  }

  @Test
  void aTieThatWouldRemoveMessagesHereStandsInTheWay() {
    for (PolicyKind kind : PolicyKind.values()) {
      JsonNode[] tied = {policy("a", "max-length", 1), policy("b", "delivery-limit", 5)};

      assertThat(review(kind, "b", tied).obstacles)
          .singleElement()
          .asString()
          .endsWith("'q' ('a' instead of 'b')");
      assertThat(review(kind, "a", tied).obstacles).isEmpty();
    }
  }

  @Test
  void aPolicyForMirroringThatHidesAnotherIsADifference() {
    Report report =
        review(
            PolicyKind.POLICY,
            "own",
            policy("ha", "ha-mode", "all"),
            policy("own", "dead-letter-exchange", "x"));

    assertThat(report.differences)
        .singleElement()
        .asString()
        .endsWith("'q' ('ha' instead of 'own')");
    assertThat(report.obstacles).isEmpty();
  }

  @Test
  void aLimitThatRabbitMqPassesOverStandsInTheWay() {
    JsonNode lazy =
        Json.parse(
            "the policy",
            """
            {"vhost": "/", "name": "lazy", "pattern": "", "apply-to": "quorum_queues",
             "definition": {"queue-mode": "lazy", "max-length": 1}}
            """);

    assertThat(review(PolicyKind.POLICY, "", lazy).obstacles)
        .singleElement()
        .asString()
        .endsWith("'q' ('lazy' instead of none)");
    assertThat(review(PolicyKind.POLICY, "", policy("new", "max-length", 1)).obstacles).isEmpty();
  }

  @Test
  void policiesThatDefineTheSameDoNotDiffer() {
    Report report =
        review(PolicyKind.POLICY, "b", policy("a", "max-length", 1), policy("b", "max-length", 1));

    assertThat(report.obstacles).isEmpty();
    assertThat(report.differences).isEmpty();
  }
}
