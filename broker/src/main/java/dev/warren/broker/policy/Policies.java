package dev.warren.broker.policy;

import dev.warren.broker.access.NamePattern;
import dev.warren.codec.FieldTable;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueType;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Matches a virtual host's policies to queues and exchanges. Of those that match, only the one of
 * highest priority applies.
 */
public final class Policies {
  public static final Policies NONE = new Policies(List.of());

  /** The argument that marks a queue or exchange as internal to a shovel or federation link. */
  public static final String PURPOSE = "x-internal-purpose";

  /**
   * Only these patterns apply to the parked queue, so that a catch-all TTL or length limit cannot
   * destroy its messages.
   */
  private static final Set<String> NAMES_PARKED_QUEUE =
      Set.of("^amq\\.parked$", "^amq.parked$", "^amq[.]parked$", "amq\\.parked", "amq.parked");

  private static final List<String> NOT_FOR_STREAMS =
      List.of(
          "expires",
          "message-ttl",
          "dead-letter-exchange",
          "dead-letter-routing-key",
          "dead-letter-strategy",
          "max-length",
          "max-in-memory-length",
          "max-in-memory-bytes",
          "overflow",
          "queue-mode",
          "queue-master-locator",
          "delivery-limit");

  private static final List<String> ONLY_FOR_STREAMS =
      List.of("max-age", "stream-max-segment-size-bytes");

  private static final List<String> REMOVING =
      List.of("message-ttl", "expires", "max-length", "max-length-bytes", "max-age");

  private record Compiled(Policy policy, NamePattern pattern) {}

  private final List<Compiled> ranked;

  private Policies(List<Compiled> ranked) {
    this.ranked = ranked;
  }

  public List<Policy> all() {
    return ranked.stream().map(Compiled::policy).toList();
  }

  public Policies with(Policy policy) {
    Compiled added = new Compiled(policy, new NamePattern(policy.pattern()));
    return new Policies(
        Stream.concat(without(policy.operator(), policy.name()).ranked.stream(), Stream.of(added))
            .sorted(
                Comparator.comparing(
                    Compiled::policy,
                    Comparator.comparingLong(Policy::priority)
                        .reversed()
                        .thenComparing(Policy::name)))
            .toList());
  }

  public Policies without(boolean operator, String name) {
    return new Policies(
        ranked.stream()
            .filter(c -> c.policy.operator() != operator || !c.policy.name().equals(name))
            .toList());
  }

  /**
   * Returns the policies that can apply to a queue or exchange with these arguments. A catch-all
   * TTL or federation policy must not reach a link's internal ones. Operator policies do, since
   * anyone can set an argument.
   */
  public Policies over(FieldTable arguments) {
    return arguments.text(PURPOSE) == null
        ? this
        : new Policies(ranked.stream().filter(c -> c.policy.operator()).toList());
  }

  public FieldTable forExchange(String name) {
    return first(c -> appliesToExchange(c, name));
  }

  /** The policies that match an exchange, the one that it obeys first. */
  public List<Policy> matchingExchange(String name) {
    return ranked.stream().filter(c -> appliesToExchange(c, name)).map(Compiled::policy).toList();
  }

  /** The policies and operator policies that match a queue. It obeys the first of each kind. */
  public List<Policy> matching(String name, QueueType type) {
    return ranked.stream()
        .filter(c -> appliesToQueue(c, name, type))
        .map(Compiled::policy)
        .toList();
  }

  private static boolean appliesToExchange(Compiled c, String name) {
    return !c.policy.operator()
        && (c.policy.applyTo().equals("all") || c.policy.applyTo().equals("exchanges"))
        && c.pattern.matches(name);
  }

  /** The policy's definition, overlaid with the operator policy's; of two limits, the lower. */
  public FieldTable forQueue(String name, QueueType type) {
    FieldTable users = first(c -> !c.policy.operator() && appliesToQueue(c, name, type));
    FieldTable operators = first(c -> c.policy.operator() && appliesToQueue(c, name, type));
    FieldTable merged = users;
    for (var entry : operators.entries().entrySet()) {
      Long cap = entry.getValue().asLong();
      Long own = users.number(entry.getKey());
      if (cap == null || own == null || isStricter(entry.getKey(), cap, own)) {
        merged = merged.with(entry.getKey(), entry.getValue());
      }
    }
    return merged;
  }

  /** A negative number means no limit. Of two shortest delays, the longer is the stricter. */
  private static boolean isStricter(String key, long cap, long own) {
    return key.equals("delayed-retry-min") ? cap > own : own < 0 || (cap >= 0 && cap < own);
  }

  private static boolean appliesToQueue(Compiled candidate, String name, QueueType type) {
    boolean rightKind =
        switch (candidate.policy.applyTo()) {
          case "all", "queues" -> true;
          case "classic_queues" -> type == QueueType.CLASSIC;
          case "quorum_queues" -> type == QueueType.QUORUM;
          case "streams" -> type == QueueType.STREAM;
          default -> false;
        };
    return rightKind
        && !hasAny(candidate.policy, keysNotFor(type))
        && !removesWhatRabbitMqKeeps(candidate.policy, type)
        && !name.startsWith(QueueDefinition.MESH_PREFIX)
        && !name.startsWith(QueueDefinition.KEPT_PREFIX)
        && (name.equals(QueueDefinition.PARKED_QUEUE)
            ? NAMES_PARKED_QUEUE.contains(candidate.policy.pattern())
            : candidate.pattern.matches(name));
  }

  /**
   * As in RabbitMQ, a policy with one of these keys is meant for another type of queue, and none of
   * it applies. So a catch-all for queues cannot shorten a stream, nor one for streams a queue.
   */
  private static List<String> keysNotFor(QueueType type) {
    return type == QueueType.STREAM ? NOT_FOR_STREAMS : ONLY_FOR_STREAMS;
  }

  /**
   * Whether RabbitMQ would ignore this policy, for a key that every type accepts here. Such a
   * policy still applies if it removes no messages, or if it names the type.
   */
  private static boolean removesWhatRabbitMqKeeps(Policy policy, QueueType type) {
    return (policy.applyTo().equals("all") || policy.applyTo().equals("queues"))
        && removesMessages(policy)
        && hasAny(policy, keysThatRabbitMqLacksFor(type));
  }

  public static boolean removesMessages(Policy policy) {
    return hasAny(policy, REMOVING);
  }

  /** Whether RabbitMQ 4 passes over a policy with this key, for a queue of this type. */
  public static boolean rabbitMqLacks(QueueType type, String key) {
    return keysNotFor(type).contains(key) || keysThatRabbitMqLacksFor(type).contains(key);
  }

  private static List<String> keysThatRabbitMqLacksFor(QueueType type) {
    return switch (type) {
      case CLASSIC ->
          List.of(
              "delivery-limit",
              "dead-letter-strategy",
              "max-in-memory-length",
              "max-in-memory-bytes",
              "target-group-size",
              "initial-cluster-size");
      case QUORUM ->
          List.of("ha-mode", "queue-mode", "queue-master-locator", "initial-cluster-size");
      case STREAM -> List.of("ha-mode", "target-group-size");
    };
  }

  private static boolean hasAny(Policy policy, List<String> keys) {
    return keys.stream().anyMatch(key -> policy.definition().get(key) != null);
  }

  private FieldTable first(Predicate<Compiled> applies) {
    for (Compiled candidate : ranked) {
      if (applies.test(candidate)) {
        return candidate.policy.definition();
      }
    }
    return FieldTable.EMPTY;
  }
}
