package dev.warren.management.transfer;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.broker.access.Permission;
import dev.warren.broker.access.TopicPermission;
import dev.warren.broker.policy.Policy;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.management.definitions.ImportPlan;
import dev.warren.management.definitions.ParameterJson;
import dev.warren.management.http.Json;
import dev.warren.management.topology.BindingRoutes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lists what an import of definitions would create or change, for a dry run and the audit log. */
final class ImportPreview {
  /** One thing that is new or changes. Its vhost is null if it belongs to none. */
  record Effect(boolean creates, String kind, @Nullable String vhost, String name) {
    JsonNode json() {
      return Json.object()
          .put("action", creates ? "create" : "update")
          .put("kind", kind)
          .put("vhost", vhost)
          .put("name", name);
    }
  }

  private final Topology live;

  /** Keyed by the object concerned, since of two entries for one object the later counts. */
  private final Map<Object, Effect> effects = new LinkedHashMap<>();

  private ImportPreview(Topology live) {
    this.live = live;
  }

  static List<Effect> of(Topology live, ImportPlan plan) {
    ImportPreview preview = new ImportPreview(live);
    plan.changes().forEach(preview::add);
    return List.copyOf(preview.effects.values());
  }

  /** Such as {@code queue: 12, user: 1}. */
  static String summary(List<Effect> effects) {
    Map<String, Long> counts =
        effects.stream()
            .collect(Collectors.groupingBy(Effect::kind, TreeMap::new, Collectors.counting()));
    return counts.isEmpty()
        ? "no changes"
        : counts.entrySet().stream()
            .map(count -> count.getKey() + ": " + count.getValue())
            .collect(Collectors.joining(", "));
  }

  private void add(Change change) {
    if (change instanceof Change.PutUser put) {
      put("user", null, put.user().name(), live.user(put.user().name()), put.user());
    } else if (change instanceof Change.PutVhost put) {
      VirtualHost current = live.vhost(put.vhost().name());
      put(
          "vhost",
          null,
          put.vhost().name(),
          current == null ? null : current.definition(),
          put.vhost());
    } else if (change instanceof Change.PutPermission put) {
      Permission wanted = put.permission();
      put(
          "permission",
          wanted.vhost(),
          wanted.user(),
          find(
              wanted.vhost(),
              vhost -> vhost.permissions().all(),
              other -> other.user().equals(wanted.user())),
          wanted);
    } else if (change instanceof Change.PutTopicPermission put) {
      TopicPermission wanted = put.permission();
      put(
          "topic_permission",
          wanted.vhost(),
          wanted.user() + " on " + wanted.exchange(),
          find(
              wanted.vhost(),
              vhost -> vhost.permissions().allTopics(),
              other ->
                  other.user().equals(wanted.user()) && other.exchange().equals(wanted.exchange())),
          wanted);
    } else if (change instanceof Change.PutPolicy put) {
      Policy wanted = put.policy();
      put(
          wanted.operator() ? "operator_policy" : "policy",
          wanted.vhost(),
          wanted.name(),
          find(
              wanted.vhost(),
              vhost -> vhost.policies().all(),
              other -> other.operator() == wanted.operator() && other.name().equals(wanted.name())),
          wanted);
    } else if (change instanceof Change.PutParameter put) {
      Parameter wanted = put.parameter();
      Parameter current = live.parameter(wanted.vhost(), wanted.component(), wanted.name());
      boolean global = wanted.vhost().equals(Parameter.GLOBAL);
      put(
          global ? "global_parameter" : wanted.component(),
          global ? null : wanted.vhost(),
          wanted.name(),
          current == null ? null : ParameterJson.write(current),
          ParameterJson.write(wanted));
    } else if (change instanceof Change.AddExchange add) {
      effects.put(add, new Effect(true, "exchange", add.exchange().vhost(), add.exchange().name()));
    } else if (change instanceof Change.AddQueue add) {
      effects.put(add, new Effect(true, "queue", add.queue().vhost(), add.queue().name()));
    } else if (change instanceof Change.AddBinding add) {
      effects.put(
          add,
          new Effect(
              true, "binding", add.binding().vhost(), BindingRoutes.describe(add.binding())));
    } else if (!(change instanceof Change.PutContractHistory)) {
      throw new IllegalArgumentException("no preview of " + change.getClass().getSimpleName());
    }
  }

  private void put(
      String kind, @Nullable String vhost, String name, @Nullable Object current, Object wanted) {
    Effect effect = new Effect(current == null, kind, vhost, name);
    if (wanted.equals(current)) {
      effects.remove(effect);
    } else {
      effects.put(effect, effect);
    }
  }

  private <T> @Nullable T find(
      String vhost, Function<VirtualHost, List<T>> all, Predicate<T> same) {
    return Stream.ofNullable(live.vhost(vhost))
        .flatMap(found -> all.apply(found).stream())
        .filter(same)
        .findAny()
        .orElse(null);
  }
}
