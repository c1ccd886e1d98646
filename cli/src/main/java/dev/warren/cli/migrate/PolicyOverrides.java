package dev.warren.cli.migrate;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.access.NamePattern;
import dev.warren.broker.policy.Policies;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.Json;
import dev.warren.queues.definition.QueueType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The policies that a move sets on quorum queues at the old broker. Only one policy applies to a
 * queue, so each is an altered copy of the user's, with a higher priority. The user's own stay as
 * they are, and apply again once the copies are deleted.
 */
final class PolicyOverrides {
  /** The queues that get one definition, in place of the user's policy of this name or of none. */
  private record Group(String vhost, String original, JsonNode definition) {}

  private static final String PREFIX = "warren-migrate-";
  private static final Pattern OWN_NAME = Pattern.compile(PREFIX + "[0-9a-f]{16}-[0-9a-f]{16}");
  private static final Set<String> TARGETS = Set.of("all", "queues", "quorum_queues");

  /** Keeps a pattern of the longest names below the size that Erlang compiles. */
  private static final int QUEUES_IN_A_PATTERN = 50;

  private final OldBroker old;
  private final PolicyKind kind;
  private final List<JsonNode> existing;
  private final Map<String, List<JsonNode>> usersByVhost;
  private final Map<String, Optional<NamePattern>> patterns = new HashMap<>();
  private final Map<Group, List<String>> wanted = new LinkedHashMap<>();

  PolicyOverrides(OldBroker old, PolicyKind kind) {
    this.old = old;
    this.kind = kind;
    this.existing = old.list(kind.route);
    this.usersByVhost =
        existing.stream()
            .filter(policy -> !isOverride(policy))
            .filter(policy -> TARGETS.contains(policy.path("apply-to").asText("all")))
            .collect(Collectors.groupingBy(policy -> Name.of(policy).vhost()));
  }

  /** Whether this policy, or the parameter that holds an operator policy, is a move's. */
  static boolean isOverride(JsonNode entry) {
    return OWN_NAME.matcher(entry.path("name").asText()).matches();
  }

  static void removeAll(OldBroker old) {
    for (PolicyKind kind : PolicyKind.values()) {
      new PolicyOverrides(old, kind).apply();
    }
  }

  /**
   * Whether the queue's row names this policy of the user's, or an override of it. An override's
   * name ends with a digest of its original's, so that a later run copies the same one.
   */
  static boolean obeys(OldQueue queue, PolicyKind kind, String policy) {
    String shown = queue.row().path(kind.column).asText("");
    return shown.equals(policy)
        || (OWN_NAME.matcher(shown).matches() && shown.endsWith(digest(policy)));
  }

  private static String digest(String text) {
    return "%016x"
        .formatted(UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).getLeastSignificantBits());
  }

  /** Returns a copy of what the user's policy defines for a queue. */
  ObjectNode definitionFor(OldQueue queue) {
    return originalFor(queue)
        .map(policy -> policy.path("definition").<ObjectNode>deepCopy())
        .orElseGet(Json::object);
  }

  /** The queue's own row lags by some seconds, so it only settles a tie. */
  private Optional<JsonNode> originalFor(OldQueue queue) {
    return usersIn(queue.name().vhost()).stream()
        .filter(
            policy ->
                policy
                    .path("definition")
                    .propertyStream()
                    .noneMatch(key -> Policies.rabbitMqLacks(QueueType.QUORUM, key.getKey())))
        .filter(policy -> matches(policy, queue))
        .max(
            Comparator.comparingLong(PolicyOverrides::priority)
                .thenComparing(policy -> isShownFor(policy, queue)));
  }

  private List<JsonNode> usersIn(String vhost) {
    return usersByVhost.getOrDefault(vhost, List.of());
  }

  private static long priority(JsonNode policy) {
    return policy.path("priority").asLong();
  }

  private boolean isShownFor(JsonNode policy, OldQueue queue) {
    return obeys(queue, kind, Name.of(policy).name());
  }

  private boolean matches(JsonNode policy, OldQueue queue) {
    return patterns
        .computeIfAbsent(policy.path("pattern").asText(), PolicyOverrides::compile)
        .map(pattern -> pattern.matches(queue.name().name()))
        .orElseGet(() -> isShownFor(policy, queue));
  }

  private static Optional<NamePattern> compile(String pattern) {
    return Optional.of(pattern).filter(NamePattern::isValid).map(NamePattern::new);
  }

  void add(OldQueue queue, JsonNode definition) {
    String original = originalFor(queue).map(policy -> Name.of(policy).name()).orElse("");
    wanted
        .computeIfAbsent(
            new Group(queue.name().vhost(), original, definition), first -> new ArrayList<>())
        .add(queue.name().name());
  }

  /** Sets what was added, and only then deletes an earlier run's others, so no queue is without. */
  void apply() {
    Set<Name> present = existing.stream().map(Name::of).collect(Collectors.toSet());
    Set<Name> kept = new HashSet<>();
    wanted.forEach(
        (group, queues) -> {
          for (int i = 0; i < queues.size(); i += QUEUES_IN_A_PATTERN) {
            JsonNode policy =
                policy(group, queues.subList(i, Math.min(queues.size(), i + QUEUES_IN_A_PATTERN)));
            Name name =
                new Name(
                    group.vhost, PREFIX + digest(policy.toString()) + "-" + digest(group.original));
            kept.add(name);
            if (!present.contains(name)) {
              old.put(path(name), policy);
            }
          }
        });
    existing.stream()
        .filter(policy -> isOverride(policy) && !kept.contains(Name.of(policy)))
        .forEach(policy -> old.delete(path(Name.of(policy))));
  }

  private ApiPath path(Name policy) {
    return ApiPath.of(kind.route, policy.vhost(), policy.name());
  }

  private JsonNode policy(Group group, List<String> queues) {
    long highest =
        usersIn(group.vhost).stream().mapToLong(PolicyOverrides::priority).max().orElse(0);
    return Json.object()
        .put(
            "pattern",
            queues.stream()
                .map(name -> name.replaceAll("\\p{Punct}", "\\\\$0"))
                .collect(Collectors.joining("|", "^(?:", ")\\z")))
        .put("apply-to", "queues")
        .put("priority", highest + 1)
        .set("definition", group.definition);
  }
}
