package dev.warren.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.broker.access.NamePattern;
import dev.warren.routing.TopicRouter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Decides for each of the old broker's queues whether its messages are carried over, and when. */
final class QueuePlan {
  final List<OldQueue> all;
  final List<OldQueue> carried = new ArrayList<>();

  /** The vhosts in which the login has no permissions, and which the command opens to it. */
  final Set<String> toGrant = new TreeSet<>();

  private final OldBroker old;
  private final Set<Name> consumed;

  /** The bindings, by their source exchange. */
  private final Map<Name, List<JsonNode>> bindings;

  private final Map<Name, String> exchangeTypes;
  private final Map<String, Predicate<String>> readable = new HashMap<>();

  /**
   * Sorts the queues, and reports those that stay behind.
   *
   * @param here Warren's queues
   * @param linked those that an earlier run has begun to carry
   */
  QueuePlan(
      OldBroker old,
      Map<Name, JsonNode> here,
      Set<Name> linked,
      Predicate<String> excluded,
      Report report) {
    this.old = old;
    this.all = old.queues();
    this.consumed =
        all.stream().filter(OldQueue::consumed).map(OldQueue::name).collect(Collectors.toSet());
    this.bindings =
        old.defined("bindings").stream()
            .collect(
                Collectors.groupingBy(
                    each -> new Name(each.path("vhost").asText(), each.path("source").asText())));
    this.exchangeTypes =
        old.defined("exchanges").stream()
            .collect(Collectors.toMap(Name::of, each -> each.path("type").asText()));
    Map<String, List<OldQueue>> differing = new LinkedHashMap<>();
    Map<String, List<OldQueue>> obstructed = new LinkedHashMap<>();
    for (OldQueue queue : all) {
      JsonNode twin = here.get(queue.name());
      if (queue.belongsToClient()) {
        add(
            differing,
            "Exclusive and auto-delete queues end with their clients, which declare them again here",
            queue);
      } else if (excluded.test(queue.name().name())) {
        add(differing, "The messages of excluded queues stay at RabbitMQ", queue);
      } else if (queue.isInternal()) {
        add(
            differing,
            "Queues that the broker named, or a link made, stay at RabbitMQ with their messages",
            queue);
      } else if (twin != null && twin.path("type").asText().equals("stream") != queue.isStream()) {
        add(
            obstructed,
            "These are a stream at one broker and a queue at the other. Delete them here",
            queue);
      } else if (twin != null
          && queue.isStream()
          && twin.path("messages").asLong() > 0
          && !linked.contains(queue.name())) {
        add(
            obstructed,
            "These streams already have records here, which a copy might repeat. Delete them here, or --exclude them",
            queue);
      } else if (!mayRead(queue.name())) {
        add(
            obstructed,
            "User '%s' may not read these queues at RabbitMQ. Widen its permissions, or --exclude them"
                .formatted(old.amqp.loginUser()),
            queue);
      } else {
        carried.add(queue);
      }
    }
    differing.forEach(report::differ);
    obstructed.forEach(report::obstruct);
  }

  private static void add(Map<String, List<OldQueue>> byReason, String reason, OldQueue queue) {
    byReason.computeIfAbsent(reason, first -> new ArrayList<>()).add(queue);
  }

  boolean mayRead(Name queue) {
    return readable.computeIfAbsent(queue.vhost(), this::readableIn).test(queue.name());
  }

  private Predicate<String> readableIn(String vhost) {
    Optional<String> read =
        old.permission(vhost).map(permission -> permission.path("read").asText());
    if (read.isEmpty()) {
      if (old.knowsLogin()) {
        toGrant.add(vhost);
      }
      return queue -> true;
    }
    String pattern = read.get().isEmpty() ? "^$" : read.get();
    // If it cannot be checked here and RabbitMQ refuses the queue, its link will say so.
    return NamePattern.isValid(pattern) ? new NamePattern(pattern)::matches : queue -> true;
  }

  List<OldQueue> carried(Predicate<OldQueue> which) {
    return carried.stream().filter(which).toList();
  }

  /**
   * Whether its messages should stay until it has a consumer here. A consumer there may only be
   * restarting, and a queue that feeds another must not do so here while that is consumed there.
   */
  boolean awaitsConsumer(OldQueue queue) {
    return !queue.isStream() && (queue.consumed() || queue.has("expires") || delays(queue));
  }

  /** Whether it looks like a queue in which messages wait to be dead-lettered, as for a retry. */
  private boolean delays(OldQueue queue) {
    Name exchange = new Name(queue.name().vhost(), queue.setting("dead-letter-exchange").asText());
    String key = queue.setting("dead-letter-routing-key").textValue();
    return queue.deadLetters()
        && (queue.has("message-ttl") || mayReach(exchange, key, consumed, name -> true));
  }

  /** RabbitMQ drops a dead letter that returns to its own queue, unless a client rejected it. */
  boolean mayReachOther(OldQueue from, Name exchange, @Nullable String key, Set<Name> targets) {
    return mayReach(exchange, key, targets, name -> !name.equals(from.name()));
  }

  /** Whether an exchange may route to one of these queues. A null key stands for any. */
  private boolean mayReach(
      Name first, @Nullable String key, Set<Name> targets, Predicate<Name> counts) {
    Predicate<Name> isTarget = counts.and(targets::contains);
    String vhost = first.vhost();
    if (first.name().isEmpty()) {
      return key == null
          ? targets.stream().anyMatch(each -> each.vhost().equals(vhost) && counts.test(each))
          : isTarget.test(new Name(vhost, key));
    }
    Set<Name> met = new HashSet<>(Set.of(first));
    for (Deque<Name> open = new ArrayDeque<>(met); !open.isEmpty(); ) {
      Name exchange = open.removeFirst();
      for (JsonNode binding : bindings.getOrDefault(exchange, List.of())) {
        Name next = new Name(vhost, binding.path("destination").asText());
        boolean toQueue = binding.path("destination_type").asText().equals("queue");
        boolean matches =
            key == null || mayMatch(exchange, binding.path("routing_key").asText(), key);
        if (matches && toQueue && isTarget.test(next)) {
          return true;
        } else if (matches && !toQueue && met.add(next)) {
          open.add(next);
        }
      }
    }
    return false;
  }

  /** Only a direct or topic exchange goes by the key alone. Definitions lack the built-in ones. */
  private boolean mayMatch(Name exchange, String bindingKey, String key) {
    return switch (exchangeTypes.getOrDefault(exchange, exchange.name())) {
      case "direct", "amq.direct" -> key.equals(bindingKey);
      case "topic", "amq.topic" -> TopicRouter.matches(bindingKey, key);
      default -> true;
    };
  }
}
