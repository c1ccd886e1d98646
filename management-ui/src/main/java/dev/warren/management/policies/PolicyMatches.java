package dev.warren.management.policies;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.policy.Policies;
import dev.warren.broker.policy.Policy;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.management.http.Json;
import dev.warren.queues.definition.Overflow;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueSettings;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Lists the queues and exchanges that a policy affects, whether it is saved or only drafted. */
final class PolicyMatches {
  private final Policy policy;
  private final Policies before;
  private final Policies after;
  private final List<ObjectNode> rows = new ArrayList<>();

  private PolicyMatches(VirtualHost vhost, Policy policy) {
    this.policy = policy;
    before = vhost.policies();
    after = before.with(policy);
  }

  static JsonNode of(VirtualHost vhost, Policy policy) {
    PolicyMatches matches = new PolicyMatches(vhost, policy);
    vhost.queues().stream()
        .filter(queue -> queue.definition().role() == QueueDefinition.Role.ORDINARY)
        .sorted(Comparator.comparing(Queue::name))
        .forEach(queue -> matches.add(queue.definition()));
    vhost.exchanges().stream()
        .filter(exchange -> !exchange.name().isEmpty())
        .sorted(Comparator.comparing(Exchange::name))
        .forEach(matches::add);
    return Json.array(matches.rows);
  }

  private void add(QueueDefinition queue) {
    ObjectNode row =
        add(
            "queue",
            queue.name(),
            all -> all.over(queue.arguments()).matching(queue.name(), queue.type()));
    if (row == null) {
      return;
    }
    QueueSettings then = settings(queue, before);
    QueueSettings now = settings(queue, after);
    if (now.overflow() == Overflow.DROP_HEAD) {
      putIfLower(row, "drops_above", now.maxLength(), QueueSettings.UNLIMITED);
      putIfLower(row, "drops_above_bytes", now.maxBytes(), QueueSettings.UNLIMITED);
    }
    putIfLower(row, "drops_after_ms", now.maxAgeMs(), then.maxAgeMs());
    putIfLower(row, "expires_after_ms", now.expiresMs(), then.expiresMs());
  }

  private static QueueSettings settings(QueueDefinition queue, Policies policies) {
    return QueueSettings.of(
        queue.type(),
        queue.arguments(),
        policies.over(queue.arguments()).forQueue(queue.name(), queue.type()));
  }

  private static void putIfLower(ObjectNode row, String key, long limit, long than) {
    if (limit < than) {
      row.put(key, limit);
    }
  }

  private void add(Exchange exchange) {
    add(
        "exchange",
        exchange.name(),
        all -> all.over(exchange.definition().arguments()).matchingExchange(exchange.name()));
  }

  /** Adds a row if the policy matches the object, or governed it until now. */
  private @Nullable ObjectNode add(
      String kind, String name, Function<Policies, List<Policy>> matching) {
    List<String> then = names(matching.apply(before));
    List<String> now = names(matching.apply(after));
    int rank = now.indexOf(policy.name());
    if (rank < 0 && then.indexOf(policy.name()) != 0) {
      return null;
    }
    ObjectNode row = Json.object().put("kind", kind).put("name", name);
    row.put("effect", rank == 0 ? "governed" : rank > 0 ? "shadowed" : "released");
    row.put(
        "other_policy",
        now.stream().filter(other -> !other.equals(policy.name())).findFirst().orElse(null));
    rows.add(row);
    return row;
  }

  /** Policies and operator policies do not compete. */
  private List<String> names(List<Policy> ranked) {
    return ranked.stream()
        .filter(other -> other.operator() == policy.operator())
        .map(Policy::name)
        .toList();
  }
}
