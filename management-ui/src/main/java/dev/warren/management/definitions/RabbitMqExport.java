package dev.warren.management.definitions;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.access.PasswordHash.Algorithm;
import dev.warren.broker.json.Fields;
import dev.warren.broker.json.TableJson;
import dev.warren.broker.topology.ExchangeDefinition;
import dev.warren.federation.definition.MeshParameters;
import dev.warren.federation.definition.ShovelJson;
import dev.warren.federation.definition.Upstream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * An {@link Export} without what RabbitMQ would refuse or misread.
 *
 * @param warnings one for each entry that was changed or left out
 */
public record RabbitMqExport(ObjectNode definitions, List<String> warnings) {
  /** Version 4 refuses the {@code ha-*} keys of version 3. */
  public enum Target {
    RABBITMQ,
    RABBITMQ3
  }

  private static final Set<String> OWN_QUEUE_KEYS =
      Set.of(
          "retry-backoff",
          "retry-backoff-max",
          "max-message-size",
          "max-prefetch",
          "dedup-window",
          "trail-header",
          "key-header");
  private static final String DELAYED_RETRY = "delayed-retry-";
  private static final Map<String, String> PLUGINS_BY_EXCHANGE_TYPE =
      Map.of(
          ExchangeDefinition.DELAYED_TYPE,
          "rabbitmq_delayed_message_exchange",
          "x-consistent-hash",
          "rabbitmq_consistent_hash_exchange",
          "x-random",
          "rabbitmq_random_exchange",
          "x-recent-history",
          "rabbitmq_recent_history_exchange",
          "x-modulus-hash",
          "rabbitmq_sharding");
  private static final Set<String> OWN_SHOVEL_KEYS = Set.of("on-unroutable");

  /** RabbitMQ passes over a queue that has one of these arguments and another type. */
  private static final Map<String, Set<String>> TYPES_BY_ARGUMENT =
      Map.ofEntries(
          Map.entry("x-max-priority", Set.of("classic")),
          Map.entry("x-queue-mode", Set.of("classic")),
          Map.entry("x-queue-version", Set.of("classic")),
          Map.entry("x-queue-master-locator", Set.of("classic")),
          Map.entry("x-dead-letter-strategy", Set.of("quorum")),
          Map.entry("x-delivery-limit", Set.of("quorum")),
          Map.entry("x-quorum-initial-group-size", Set.of("quorum")),
          Map.entry("x-max-in-memory-length", Set.of("quorum")),
          Map.entry("x-max-in-memory-bytes", Set.of("quorum")),
          Map.entry("x-delayed-retry-type", Set.of("quorum")),
          Map.entry("x-delayed-retry-min", Set.of("quorum")),
          Map.entry("x-delayed-retry-max", Set.of("quorum")),
          Map.entry("x-max-age", Set.of("stream")),
          Map.entry("x-initial-cluster-size", Set.of("stream")),
          Map.entry("x-stream-max-segment-size-bytes", Set.of("stream")),
          Map.entry("x-stream-filter-size-bytes", Set.of("stream")));

  /** Rewrites a copy of an export. */
  public static RabbitMqExport of(JsonNode export, Target target) {
    Rewriter rewriter = new Rewriter(export.deepCopy(), target == Target.RABBITMQ3);
    rewriter.keep(Section.USERS, rewriter::user);
    rewriter.keep(Section.GLOBAL_PARAMETERS, rewriter::globalParameter);
    rewriter.keep(Section.PARAMETERS, rewriter::parameter);
    rewriter.keep(Section.POLICIES, entry -> rewriter.policy("policy", entry, entry));
    rewriter.keep(Section.EXCHANGES, rewriter::exchange);
    rewriter.keep(Section.QUEUES, rewriter::queue);
    rewriter.keep(Section.BINDINGS, rewriter::binding);
    return new RabbitMqExport(rewriter.root, List.copyOf(rewriter.warnings));
  }

  /** Each method for a kind of entry changes it in place, and returns whether it stays. */
  private static final class Rewriter {
    private record Resource(String vhost, String kind, String name) {}

    final ObjectNode root;
    final List<String> warnings = new ArrayList<>();
    private final boolean forVersion3;
    private final Set<Resource> ofLinks = new HashSet<>();

    Rewriter(ObjectNode root, boolean forVersion3) {
      this.root = root;
      this.forVersion3 = forVersion3;
    }

    void keep(Section section, Predicate<ObjectNode> stays) {
      if (root.get(section.key()) instanceof ArrayNode list) {
        list.removeIf(entry -> entry instanceof ObjectNode object && !stays.test(object));
      }
    }

    boolean user(ObjectNode user) {
      if (text(user, "hashing_algorithm").equals(Algorithm.PBKDF2.wireName())) {
        user.put("password_hash", "").put("hashing_algorithm", Algorithm.SHA256.wireName());
        warn(
            "user",
            user,
            "RabbitMQ cannot check its hash, so the import leaves it without a password");
      }
      Set<String> tags = new LinkedHashSet<>(Fields.of(user).words("tags"));
      // The tag overrides the others here. Without it they would let the user change things.
      if (tags.remove("viewer")) {
        tags.removeAll(Set.of("administrator", "policymaker"));
        tags.add("monitoring");
        user.set("tags", TableJson.texts(List.copyOf(tags)));
        warn("user", user, "RabbitMQ has no tag 'viewer', so its tags become " + tags);
      }
      return true;
    }

    boolean globalParameter(ObjectNode parameter) {
      return !text(parameter, "name").equals(MeshParameters.MESH_EXCHANGES)
          || leaveOut("global parameter", parameter, "RabbitMQ has no event mesh");
    }

    boolean parameter(ObjectNode parameter) {
      String component = text(parameter, "component");
      return switch (component) {
        case ParameterJson.OPERATOR_POLICY ->
            policy("operator policy", parameter, parameter.path("value"));
        case ShovelJson.COMPONENT -> {
          remove(component, parameter, parameter.path("value"), OWN_SHOVEL_KEYS::contains);
          yield true;
        }
        case ParameterJson.VHOST_LIMITS, Upstream.COMPONENT, Upstream.SET_COMPONENT -> true;
        default -> leaveOut(component, parameter, "RabbitMQ has no such parameter");
      };
    }

    boolean policy(String kind, ObjectNode entry, JsonNode policy) {
      JsonNode definition = policy.path("definition");
      remove(
          kind,
          entry,
          definition,
          key ->
              OWN_QUEUE_KEYS.contains(key) || key.startsWith(forVersion3 ? DELAYED_RETRY : "ha-"));
      if (definition.propertyStream().anyMatch(key -> key.getKey().startsWith(DELAYED_RETRY))) {
        warn(kind, entry, "RabbitMQ before 4.3 refuses its " + DELAYED_RETRY + "* keys");
      }
      return !definition.isEmpty() || leaveOut(kind, entry, "it has no other keys");
    }

    boolean exchange(ObjectNode exchange) {
      String type = text(exchange, "type");
      String plugin = PLUGINS_BY_EXCHANGE_TYPE.get(type);
      if (plugin != null) {
        warn("exchange", exchange, "RabbitMQ needs the plugin " + plugin + " for it");
      } else if (forVersion3 && type.equals("x-local-random")) {
        warn("exchange", exchange, "RabbitMQ 3 refuses its type");
      }
      return isNotOfALink("exchange", exchange);
    }

    boolean queue(ObjectNode queue) {
      JsonNode arguments = queue.path("arguments");
      String type = text(arguments, "x-queue-type");
      remove(
          "queue",
          queue,
          arguments,
          key ->
              (key.startsWith("x-") && OWN_QUEUE_KEYS.contains(key.substring(2)))
                  || !TYPES_BY_ARGUMENT.getOrDefault(key, Set.of(type)).contains(type));
      return isNotOfALink("queue", queue);
    }

    private boolean isNotOfALink(String kind, ObjectNode entry) {
      if (!entry.path("arguments").has("x-internal-purpose")) {
        return true;
      }
      ofLinks.add(new Resource(text(entry, "vhost"), kind, text(entry, "name")));
      return leaveOut(kind, entry, "it belongs to a link, which makes its own");
    }

    boolean binding(ObjectNode binding) {
      String vhost = text(binding, "vhost");
      return !ofLinks.contains(new Resource(vhost, "exchange", text(binding, "source")))
          && !ofLinks.contains(
              new Resource(vhost, text(binding, "destination_type"), text(binding, "destination")));
    }

    private void remove(String kind, JsonNode entry, JsonNode table, Predicate<String> unknown) {
      List<String> keys = table.propertyStream().map(Map.Entry::getKey).filter(unknown).toList();
      if (!keys.isEmpty() && table instanceof ObjectNode object) {
        object.remove(keys);
        warn(kind, entry, "left out " + String.join(", ", keys));
      }
    }

    private boolean leaveOut(String kind, JsonNode entry, String why) {
      warn(kind, entry, "left out, since " + why);
      return false;
    }

    private void warn(String kind, JsonNode entry, String what) {
      String place = entry.has("vhost") ? " in vhost '" + text(entry, "vhost") + "'" : "";
      warnings.add("%s '%s'%s: %s".formatted(kind, text(entry, "name"), place, what));
    }

    private static String text(JsonNode entry, String key) {
      return entry.path(key).asText();
    }
  }
}
