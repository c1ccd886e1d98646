package dev.warren.management.definitions;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.broker.contract.ContractDefinition;
import dev.warren.broker.contract.SchemaReview;
import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Fields;
import java.util.Set;

/** Checks the value of a contract's parameter. */
final class ContractJson {
  private static final Set<String> KEYS = Set.of("exchange", "routing-key", "mode", "schema");

  private ContractJson() {}

  static void check(JsonNode json) {
    if (!json.isObject()) {
      throw Fields.mustBe("value", "a JSON object");
    }
    Fields value = Fields.of(json);
    value.checkKeys(KEYS);
    value.shortText("exchange");
    value.shortText("routing-key", "");
    value.choice("mode", ContractDefinition.Mode.class);
    String objection = SchemaReview.findProblem(value.required("schema"));
    if (objection != null) {
      throw new DefinitionException("'schema' is refused: " + objection);
    }
  }
}
