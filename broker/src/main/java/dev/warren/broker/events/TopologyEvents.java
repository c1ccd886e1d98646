package dev.warren.broker.events;

import dev.warren.broker.node.Nodes;
import dev.warren.broker.policy.Policies;
import dev.warren.broker.policy.Policy;
import dev.warren.broker.topology.Binding;
import dev.warren.broker.topology.BindingTarget;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.ChangeObserver;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.ExchangeDefinition;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.FieldValue;
import dev.warren.queues.definition.QueueDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns one commit into the events of queues, exchanges, bindings, policies and parameters. */
final class TopologyEvents implements ChangeObserver {
  private record FormerPolicies(Policies policies, @Nullable String changedBy) {}

  private final Events events;
  private final Topology topology;
  private final Nodes nodes;
  private final AccessEvents access;
  private final Map<VirtualHost, FormerPolicies> formerPolicies = new HashMap<>();
  private @Nullable String user;
  private Runnable announce = () -> {};

  TopologyEvents(Events events, Topology topology, Nodes nodes) {
    this.events = events;
    this.topology = topology;
    this.nodes = nodes;
    this.access = new AccessEvents(topology, this::emit);
  }

  private void emit(String key, Consumer<EventHeaders> describe) {
    events.emit(
        key,
        headers ->
            describe.accept(headers.by(Objects.requireNonNullElse(user, Parameter.OPERATOR))));
  }

  @Override
  public void before(Change change) {
    user = topology.ownChanges().userOf(change);
    if (change instanceof Change.PutPolicy put) {
      notePolicies(put.policy().vhost());
      announce = () -> policySet(put.policy());
    } else if (change instanceof Change.RemovePolicy remove) {
      boolean exists =
          notePolicies(remove.vhost()).all().stream()
              .anyMatch(
                  each ->
                      each.operator() == remove.operator() && each.name().equals(remove.name()));
      String key = remove.operator() ? "operator.policy.cleared" : "policy.cleared";
      announce =
          exists
              ? () ->
                  emit(
                      key,
                      headers -> headers.put("name", remove.name()).put("vhost", remove.vhost()))
              : () -> {};
    } else if (change instanceof Change.PutParameter put) {
      announce = () -> parameter("parameter.set", put.parameter());
    } else if (change instanceof Change.ReplaceParameter replace) {
      Parameter wanted = replace.parameter();
      announce =
          () -> {
            if (wanted.equals(
                topology.parameter(wanted.vhost(), wanted.component(), wanted.name()))) {
              parameter("parameter.set", wanted);
            }
          };
    } else if (change instanceof Change.RemoveParameter remove) {
      Parameter former = topology.parameter(remove.vhost(), remove.component(), remove.name());
      announce = former == null ? () -> {} : () -> parameter("parameter.cleared", former);
    } else {
      announce = access.before(change);
    }
  }

  @Override
  public void after() {
    announce.run();
  }

  private Policies notePolicies(String vhostName) {
    VirtualHost vhost = topology.vhost(vhostName);
    if (vhost == null) {
      return Policies.NONE;
    }
    formerPolicies.putIfAbsent(vhost, new FormerPolicies(vhost.policies(), user));
    return vhost.policies();
  }

  private void policySet(Policy policy) {
    emit("policy.set", headers -> describe(policy, headers).put("name", policy.name()));
  }

  private static EventHeaders describe(Policy policy, EventHeaders headers) {
    return headers
        .put("vhost", policy.vhost())
        .put("pattern", policy.pattern())
        .put("apply-to", policy.applyTo())
        .put("priority", policy.priority())
        .put("definition", FieldValue.of(policy.definition()));
  }

  /** Leaves out the value, which may hold a password, and what the broker notes for itself. */
  private void parameter(String key, Parameter parameter) {
    if (user != null) {
      boolean global = parameter.isGlobal();
      emit(
          key,
          headers ->
              headers
                  .put("name", parameter.name())
                  .put("component", global ? "global" : parameter.component())
                  .put("vhost", global ? null : parameter.vhost()));
    }
  }

  /** Runs once for a commit, so that an import of many policies costs one pass over the queues. */
  @Override
  public void finished() {
    formerPolicies.forEach(
        (vhost, former) -> {
          user = former.changedBy;
          vhost.queues().stream()
              .filter(TopologyEvents::isOrdinary)
              .forEach(
                  queue -> comparePolicies(queue.definition(), former.policies, vhost.policies()));
        });
  }

  private void comparePolicies(QueueDefinition queue, Policies before, Policies after) {
    List<Policy> now = obeyed(queue, after);
    if (now.equals(obeyed(queue, before))) {
      return;
    }
    if (now.isEmpty()) {
      emit("queue.policy.cleared", headers -> identify(queue, headers));
    } else {
      emit("queue.policy.updated", headers -> identify(queue, describe(now.get(0), headers)));
    }
  }

  /** Returns a queue's policy and then its operator policy, as far as it has them. */
  private static List<Policy> obeyed(QueueDefinition queue, Policies policies) {
    Map<Boolean, Policy> first = new TreeMap<>();
    policies
        .over(queue.arguments())
        .matching(queue.name(), queue.type())
        .forEach(policy -> first.putIfAbsent(policy.operator(), policy));
    return List.copyOf(first.values());
  }

  @Override
  public void added(BindingTarget target) {
    if (target instanceof Exchange exchange) {
      ExchangeDefinition made = exchange.definition();
      emit(
          "exchange.created",
          headers ->
              headers
                  .put("name", made.name())
                  .put("vhost", made.vhost())
                  .put("type", made.type())
                  .put("durable", made.durable())
                  .put("auto_delete", made.autoDelete())
                  .put("internal", made.internal())
                  .putTerms("arguments", made.arguments()));
    } else if (target instanceof Queue queue && isOrdinary(queue)) {
      emit("queue.created", headers -> describe(queue.definition(), headers));
    }
  }

  private void describe(QueueDefinition queue, EventHeaders headers) {
    List<String> members = nodes.holders(queue.shard());
    identify(queue, headers)
        .put("durable", queue.durable())
        .put("auto_delete", queue.autoDelete())
        .put("exclusive", queue.owner() != null)
        .putTerms(
            "arguments",
            queue.arguments().with("x-queue-type", FieldValue.of(queue.type().wireName())))
        .put("leader", members.isEmpty() ? events.node() : members.get(0))
        .put("members", members);
  }

  @Override
  public void removed(BindingTarget target) {
    if (target instanceof Exchange exchange) {
      emit(
          "exchange.deleted",
          headers ->
              headers.put("name", exchange.name()).put("vhost", exchange.definition().vhost()));
    } else if (target instanceof Queue queue && isOrdinary(queue)) {
      emit("queue.deleted", headers -> identify(queue.definition(), headers));
    }
  }

  private static boolean isOrdinary(Queue queue) {
    return queue.definition().role() == QueueDefinition.Role.ORDINARY;
  }

  private static EventHeaders identify(QueueDefinition queue, EventHeaders headers) {
    return headers
        .put("name", queue.name())
        .put("vhost", queue.vhost())
        .put("type", "rabbit_" + queue.type().wireName() + "_queue");
  }

  @Override
  public void bound(Binding binding) {
    emit("binding.created", headers -> describe(binding, headers));
  }

  @Override
  public void unbound(Binding binding) {
    emit("binding.deleted", headers -> describe(binding, headers));
  }

  private static void describe(Binding binding, EventHeaders headers) {
    headers
        .put("vhost", binding.vhost())
        .put("source_name", binding.source())
        .put("source_kind", "exchange")
        .put("destination_name", binding.destination())
        .put("destination_kind", binding.toQueue() ? "queue" : "exchange")
        .put("routing_key", binding.key())
        .putTerms("arguments", binding.arguments());
  }
}
