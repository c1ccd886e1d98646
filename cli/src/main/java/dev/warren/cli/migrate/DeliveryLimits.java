package dev.warren.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.cli.api.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Keeps the old broker from dropping a message that is in flight when a link is cut. RabbitMQ
 * counts that as a failed delivery, whatever the protocol. So a quorum queue's delivery limit is
 * raised for the move, and where no policy can raise it, the queue must have dead letters.
 */
final class DeliveryLimits {
  /** Takes the dead letters of the queues that have no dead-letter exchange of their own. */
  static final String DEAD_LETTERS = "warren-migrate.dead-letters";

  private static final String LIMIT = "delivery-limit";
  private static final String EXCHANGE = "dead-letter-exchange";
  private static final String KEY = "dead-letter-routing-key";
  private static final long DEFAULT_SINCE_4 = 20;

  /**
   * A link's whole window, so it lasts even if each connection brings only one message. Without any
   * limit, a poison message would circle for ever among the consumers that are still there.
   */
  private static final long RAISE = 1_000;

  /** NServiceBus sets this to mean no limit, and does not start if it finds another. */
  private static final long AS_GOOD_AS_NONE = 100_000;

  private final OldBroker old;
  private final QueuePlan queues;
  private final Set<Name> carried;
  private final PolicyOverrides policies;
  private final PolicyOverrides operatorPolicies;
  private final Set<String> deadLetterVhosts = new TreeSet<>();
  private final List<OldQueue> raised = new ArrayList<>();
  private final List<OldQueue> givenDeadLetters = new ArrayList<>();
  private final List<OldQueue> deadLettering = new ArrayList<>();
  private final List<OldQueue> unprotected = new ArrayList<>();

  DeliveryLimits(OldBroker old, QueuePlan queues, Report report) {
    this.old = old;
    this.queues = queues;
    this.carried = queues.carried.stream().map(OldQueue::name).collect(Collectors.toSet());
    this.policies = new PolicyOverrides(old, PolicyKind.POLICY);
    this.operatorPolicies = new PolicyOverrides(old, PolicyKind.OPERATOR_POLICY);
    queues.carried(queue -> queue.type().equals("quorum")).forEach(this::plan);
    report.step(
        "Raises the delivery limit of these queues at RabbitMQ by %d until the move ends, so that a cut connection drops nothing"
            .formatted(RAISE),
        raised);
    report.step(
        "Until the move ends, collects in '%s' what these queues would drop, since no policy can raise their delivery limit"
            .formatted(DEAD_LETTERS),
        givenDeadLetters);
    report.differ(
        "No policy can raise the delivery limit of these queues. If a cut connection interrupts a message's last delivery, it is dead-lettered",
        deadLettering);
    report.obstruct(
        "No policy can raise the delivery limit of these queues, and their dead letters reach no queue that is carried, so a cut connection could drop a message. Bind such a queue to their dead-letter exchange, or let the user read '%s'"
            .formatted(DEAD_LETTERS),
        unprotected);
  }

  private void plan(OldQueue queue) {
    ObjectNode policy = policies.definitionFor(queue);
    ObjectNode operatorPolicy = operatorPolicies.definitionFor(queue);
    JsonNode argument = queue.argument(LIMIT);
    List<Long> given =
        Stream.of(argument, policy.path(LIMIT), operatorPolicy.path(LIMIT))
            .filter(JsonNode::isNumber)
            .map(JsonNode::asLong)
            .toList();
    boolean byDefault = given.isEmpty() && !old.version().startsWith("3.");
    if (!byDefault && given.stream().noneMatch(DeliveryLimits::isLimit)) {
      return;
    }
    boolean byOperator = isLimit(operatorPolicy.path(LIMIT).asLong(-1));
    // RabbitMQ takes the lowest of the three.
    if (isLimit(argument.asLong(-1)) || (byOperator && !old.allowsOperatorPolicies())) {
      planDeadLetters(queue, policy);
      return;
    }
    raised.add(queue);
    if (byDefault || isLimit(policy.path(LIMIT).asLong(-1))) {
      policies.add(queue, raise(policy));
    }
    if (byOperator) {
      operatorPolicies.add(queue, raise(operatorPolicy));
    }
  }

  private static boolean isLimit(long value) {
    return value >= 0 && value < AS_GOOD_AS_NONE;
  }

  private static ObjectNode raise(ObjectNode definition) {
    return definition.put(LIMIT, definition.path(LIMIT).asLong(DEFAULT_SINCE_4) + RAISE);
  }

  private void planDeadLetters(OldQueue queue, ObjectNode policy) {
    String vhost = queue.name().vhost();
    Optional<String> exchange = text(queue, policy, EXCHANGE);
    if (exchange.isPresent()) {
      boolean arrive =
          queues.mayReachOther(
              queue,
              new Name(vhost, exchange.get()),
              text(queue, policy, KEY).orElse(null),
              carried);
      (arrive ? deadLettering : unprotected).add(queue);
    } else if (queues.mayRead(new Name(vhost, DEAD_LETTERS))) {
      policies.add(queue, policy.put(EXCHANGE, "").put(KEY, DEAD_LETTERS));
      deadLetterVhosts.add(vhost);
      givenDeadLetters.add(queue);
    } else {
      unprotected.add(queue);
    }
  }

  private static Optional<String> text(OldQueue queue, JsonNode policy, String key) {
    return Optional.ofNullable(queue.argument(key).asText(policy.path(key).textValue()));
  }

  /** The queues for dead letters that {@link #apply} makes, and that need a link. */
  List<Name> newQueues() {
    Set<Name> existing = queues.all.stream().map(OldQueue::name).collect(Collectors.toSet());
    return deadLetterVhosts.stream()
        .map(vhost -> new Name(vhost, DEAD_LETTERS))
        .filter(name -> !existing.contains(name))
        .toList();
  }

  /** Those queues as a file of definitions, for both brokers. */
  ObjectNode definitions() {
    ObjectNode document = Json.object();
    for (Name name : newQueues()) {
      document
          .withArrayProperty("queues")
          .addObject()
          .put("vhost", name.vhost())
          .put("name", name.name())
          .put("durable", true)
          .put("auto_delete", false)
          .putObject("arguments")
          .put("x-queue-type", "classic");
    }
    return document;
  }

  void apply() {
    if (!newQueues().isEmpty()) {
      old.define(definitions());
    }
    policies.apply();
    operatorPolicies.apply();
  }
}
