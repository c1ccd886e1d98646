package dev.warren.management.definitions;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Fields;
import dev.warren.broker.json.TableJson;
import dev.warren.broker.policy.Policy;
import dev.warren.broker.policy.PolicyKeys;
import dev.warren.codec.FieldTable;
import java.util.List;

/** Reads and writes the JSON of policies and operator policies. */
public final class PolicyJson {
  private static final List<String> TARGETS =
      List.of("all", "exchanges", "queues", "classic_queues", "quorum_queues", "streams");

  private PolicyJson() {}

  public static Policy read(String vhost, boolean operator, String name, Fields entry) {
    String applyTo = entry.text("apply-to", "all");
    if (!TARGETS.contains(applyTo)) {
      throw Fields.mustBe("apply-to", String.join(" or ", TARGETS));
    }
    FieldTable definition = entry.object("definition").toTable();
    String fault = PolicyKeys.fault(definition, operator);
    if (fault != null) {
      throw new DefinitionException(fault);
    }
    return new Policy(
        vhost,
        operator,
        Fields.checkName("name", name),
        entry.pattern("pattern"),
        applyTo,
        entry.number("priority", 0),
        definition);
  }

  public static ObjectNode write(Policy policy) {
    return TableJson.NODES
        .objectNode()
        .put("vhost", policy.vhost())
        .put("name", policy.name())
        .put("pattern", policy.pattern())
        .put("apply-to", policy.applyTo())
        .put("priority", policy.priority())
        .set("definition", TableJson.write(policy.definition()));
  }
}
