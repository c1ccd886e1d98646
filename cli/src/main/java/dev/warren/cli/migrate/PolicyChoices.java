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
        "These queues would obey another policy than at RabbitMQ, and that one removes messages. Change its pattern, or give their present one a higher priority",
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
    if (ranked.isEmpty()) {
      return;
    }
    Policy here = ranked.get(0);
    Policy there =
        ranked.stream()
            .filter(policy -> PolicyOverrides.obeys(queue, kind, policy.name()))
            .findFirst()
            .orElse(null);
    if (there == null) {
      // The queue's row lags, so it may show no policy only because that is new.
      if (Policies.removesMessages(here) && mayBePassedOver(here, type)) {
        removing.add("%s ('%s' instead of none)".formatted(queue, here.name()));
      }
    } else if (!here.definition().entries().equals(there.definition().entries())) {
      (Policies.removesMessages(here) ? removing : changing)
          .add("%s ('%s' instead of '%s')".formatted(queue, here.name(), there.name()));
    }
  }

  /** RabbitMQ 3 also lacks a leader locator for classic queues. */
  private static boolean mayBePassedOver(Policy policy, QueueType type) {
    return policy.definition().entries().keySet().stream()
        .anyMatch(
            key ->
                Policies.rabbitMqLacks(type, key)
                    || (type == QueueType.CLASSIC && key.equals("queue-leader-locator")));
  }
}
