package dev.warren.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.broker.json.Fields;
import dev.warren.broker.policy.Policies;
import dev.warren.broker.policy.Policy;
import dev.warren.queues.definition.QueueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Finds the queues that would obey another policy here than at the old broker. RabbitMQ settles a
 * tie of priorities by chance, and passes over some policies that Warren applies.
 */
final class PolicyChoices {
  private final Map<String, Policies> byVhost = new HashMap<>();
  private final List<String> changing = new ArrayList<>();
  private final List<String> removing = new ArrayList<>();

  private PolicyChoices() {}

  static void review(
      Function<PolicyKind, List<JsonNode>> policies, List<OldQueue> queues, Report report) {
    PolicyChoices choices = new PolicyChoices();
    for (PolicyKind kind : PolicyKind.values()) {
      policies.apply(kind).stream()
          .filter(policy -> !PolicyOverrides.isOverride(policy))
          .forEach(policy -> choices.add(kind, policy));
      queues.forEach(queue -> choices.compare(kind, queue));
    }
    report.differ(
        "These queues will obey another policy than at RabbitMQ, unless their present one gets a higher priority",
        choices.changing);
    report.obstruct(
        "These queues would obey another policy than at RabbitMQ, and that one removes messages. Give their present one a higher priority",
        choices.removing);
  }

  private void add(PolicyKind kind, JsonNode row) {
    Name name = Name.of(row);
    Policy policy =
        new Policy(
            name.vhost(),
            kind == PolicyKind.OPERATOR_POLICY,
            name.name(),
            row.path("pattern").asText(),
            row.path("apply-to").asText("all"),
            row.path("priority").asLong(),
            Fields.of(row).object("definition").toTable());
    byVhost.put(name.vhost(), byVhost.getOrDefault(name.vhost(), Policies.NONE).with(policy));
  }

  private void compare(PolicyKind kind, OldQueue queue) {
    QueueType type = QueueType.named(queue.type());
    if (type == null) {
      return;
    }
    List<Policy> ranked =
        byVhost
            .getOrDefault(queue.name().vhost(), Policies.NONE)
            .matching(queue.name().name(), type)
            .stream()
            .filter(policy -> policy.operator() == (kind == PolicyKind.OPERATOR_POLICY))
            .toList();
    ranked.stream()
        .skip(1)
        .filter(there -> PolicyOverrides.obeys(queue, kind, there.name()))
        .forEach(
            there -> {
              Policy here = ranked.get(0);
              if (!here.definition().entries().equals(there.definition().entries())) {
                (Policies.removesMessages(here) ? removing : changing)
                    .add("%s ('%s' instead of '%s')".formatted(queue, here.name(), there.name()));
              }
            });
  }
}
