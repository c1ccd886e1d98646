package dev.warren.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.cli.api.Api;
import dev.warren.cli.api.ApiPath;
import dev.warren.cli.api.CommandFailure;
import dev.warren.cli.api.Json;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides what of the old broker's definitions is imported, and checks that with Warren. */
final class DefinitionsPlan {
  private static final List<String> SECTIONS =
      List.of(
          "users",
          "vhosts",
          "permissions",
          "topic_permissions",
          "global_parameters",
          "parameters",
          "policies",
          "exchanges",
          "queues",
          "bindings");

  /** The sections whose entries replace those of the same name. */
  private static final List<String> REPLACING = SECTIONS.subList(0, SECTIONS.indexOf("exchanges"));

  /** How an import names the entry that it refuses. */
  private static final Pattern REFUSED_ENTRY =
      Pattern.compile("(?s).*?\\b(" + String.join("|", SECTIONS) + ")\\[(\\d+)](.*)");

  private static final int MAX_REFUSALS = 200;

  /** The shovels and federation upstreams, which are imported only at the finish. */
  final List<JsonNode> links;

  /** The queues that Warren has refused. */
  final Set<Name> refusedQueues = new HashSet<>();

  private final Api warren;
  private final Set<JsonNode> refusedEntries = new HashSet<>();
  private final ObjectNode document = Json.object();

  /**
   * Asks Warren what it would make of the definitions.
   *
   * @param inUse whether Warren has queues, so that what it has defined may be someone's choice
   * @param declared the queues that an earlier run has imported, and whose arguments may have
   *     changed since
   */
  DefinitionsPlan(
      OldBroker old,
      Api warren,
      List<OldQueue> queues,
      boolean inUse,
      Set<Name> declared,
      Report report) {
    this.warren = warren;
    SECTIONS.forEach(
        section ->
            document
                .putArray(section)
                .addAll(
                    old.defined(section).stream()
                        .map(entry -> entry.<JsonNode>deepCopy())
                        .toList()));
    chooseQueues(queues, declared);
    // Federation tells sites apart by name, and both brokers run for a while.
    remove("global_parameters", entry -> entry.path("name").asText().equals("cluster_name"));
    keepOwnAccount(report);
    report.differ(
        "These links name RabbitMQ's own address, and will use this broker instead",
        LinkTakeover.localize(section("parameters"), old));
    JsonNode preview = checkAndDropRefused(report);
    preview.path("warnings").forEach(warning -> note(warning.asText(), report));
    remove("parameters", refusedEntries::contains);
    links = remove("parameters", LinkTakeover::isLink);
    List<String> updated = changes(preview, "update").map(DefinitionsPlan::describe).toList();
    if (inUse) {
      JsonNode existing = warren.get(ApiPath.of("definitions"));
      for (String section : REPLACING) {
        Set<List<String>> keys =
            existing
                .path(section)
                .valueStream()
                .map(DefinitionsPlan::keyOf)
                .collect(Collectors.toSet());
        remove(section, entry -> keys.contains(keyOf(entry)));
      }
      report.differ("These are defined differently here, and stay so", updated);
    } else {
      report.differ("These exist here, and are replaced by RabbitMQ's", updated);
    }
    Map<String, Long> created =
        changes(preview, "create")
            .map(change -> change.path("kind").asText())
            .filter(kind -> !LinkTakeover.COMPONENTS.contains(kind))
            .collect(Collectors.groupingBy(kind -> kind, TreeMap::new, Collectors.counting()));
    report.steps.add(
        created.isEmpty()
            ? "Imports nothing new"
            : "Imports "
                + created.entrySet().stream()
                    .map(each -> each.getKey() + ": " + each.getValue())
                    .collect(Collectors.joining(", ")));
  }

  private void chooseQueues(List<OldQueue> queues, Set<Name> declared) {
    Map<Name, OldQueue> byName =
        queues.stream().collect(Collectors.toMap(OldQueue::name, queue -> queue));
    Predicate<Name> leftOut =
        name ->
            !byName.containsKey(name)
                || byName.get(name).belongsToClient()
                || byName.get(name).isInternal();
    remove("queues", entry -> leftOut.test(Name.of(entry)) || declared.contains(Name.of(entry)));
    remove(
        "bindings",
        entry ->
            entry.path("destination_type").asText().equals("queue")
                && leftOut.test(
                    new Name(entry.path("vhost").asText(), entry.path("destination").asText())));
    for (JsonNode entry : section("queues")) {
      // An export has no type for a classic queue that is older than its vhost's default.
      ((ObjectNode) entry).put("type", Objects.requireNonNull(byName.get(Name.of(entry))).type());
    }
  }

  /** RabbitMQ's password for the command's own user would lock the command out halfway. */
  private void keepOwnAccount(Report report) {
    String own = warren.get(ApiPath.of("whoami")).path("name").asText();
    if (!remove("users", entry -> entry.path("name").asText().equals(own)).isEmpty()) {
      report.differences.add(
          "User '%s' keeps the password and tags that it has here, since this command logs in with them"
              .formatted(own));
    } else if (!own.isEmpty()) {
      report.differences.add(
          "User '%s' is an administrator here, and unknown to RabbitMQ. Delete it after the move unless you need it"
              .formatted(own));
    }
  }

  /** An import names only its first error, so each refused entry is taken out to find the next. */
  private JsonNode checkAndDropRefused(Report report) {
    for (int refusals = 0; ; refusals++) {
      try {
        return warren.post(ApiPath.of("definitions").with("dry_run", true), document);
      } catch (CommandFailure e) {
        Matcher entry = REFUSED_ENTRY.matcher(e.getMessage());
        if (e.kind() != CommandFailure.Kind.REFUSED || !entry.matches()) {
          throw e;
        } else if (refusals == MAX_REFUSALS) {
          throw new CommandFailure(
              e.kind(),
              "over %d definitions cannot be imported. %s"
                  .formatted(MAX_REFUSALS, Name.some(report.obstacles)));
        }
        refuse(entry, report);
        section(entry.group(1)).remove(Integer.parseInt(entry.group(2)));
      }
    }
  }

  /** An import passes over some odd entries with a warning, but a move would miss them. */
  private void note(String warning, Report report) {
    Matcher entry = REFUSED_ENTRY.matcher(warning);
    if (warning.startsWith("Left out") && entry.matches()) {
      refuse(entry, report);
    } else {
      report.differences.add(warning);
    }
  }

  private void refuse(Matcher entry, Report report) {
    JsonNode refused = section(entry.group(1)).path(Integer.parseInt(entry.group(2)));
    refusedEntries.add(refused);
    if (entry.group(1).equals("queues")) {
      refusedQueues.add(Name.of(refused));
    }
    report.obstacles.add("Warren refuses one of the " + entry.group(1) + entry.group(3));
  }

  private static Stream<JsonNode> changes(JsonNode preview, String action) {
    return preview
        .path("changes")
        .valueStream()
        .filter(change -> change.path("action").asText().equals(action));
  }

  private static String describe(JsonNode change) {
    return change.path("kind").asText()
        + " "
        + new Name(change.path("vhost").asText("/"), change.path("name").asText());
  }

  private static List<String> keyOf(JsonNode entry) {
    return Stream.of("vhost", "component", "user", "exchange", "name")
        .map(key -> entry.path(key).asText())
        .toList();
  }

  private ArrayNode section(String name) {
    return document.withArrayProperty(name);
  }

  private List<JsonNode> remove(String section, Predicate<JsonNode> which) {
    List<JsonNode> removed = section(section).valueStream().filter(which).toList();
    document.set(section, Json.filter(section(section), which.negate()));
    return removed;
  }

  void apply() {
    warren.post(ApiPath.of("definitions"), document);
  }
}
