package dev.warren.management.definitions;

import dev.warren.broker.access.Permission;
import dev.warren.broker.access.TopicPermission;
import dev.warren.broker.access.User;
import dev.warren.broker.json.DefinitionException;
import dev.warren.broker.json.Fields;
import dev.warren.broker.policy.Policy;
import dev.warren.broker.topology.Binding;
import dev.warren.broker.topology.BindingTarget;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Declarations;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.ExchangeDefinition;
import dev.warren.broker.topology.NodeRules;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Refusals;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.VhostDefinition;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.AmqpException;
import dev.warren.queues.definition.QueueDefinition;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The topology as it would be after the definitions read so far. Each entry is checked against the
 * live topology and against those before it; nothing changes until the {@link #plan} is committed.
 */
final class ImportDraft {
  private record Name(String vhost, String name) {}

  private final Topology live;
  private final NodeRules rules;
  private final List<Change> changes = new ArrayList<>();
  private final Map<String, User> users = new HashMap<>();
  private final Map<String, VhostDefinition> vhosts = new HashMap<>();
  private final Map<Name, ExchangeDefinition> exchanges = new HashMap<>();
  private final Map<Name, QueueDefinition> queues = new HashMap<>();
  private final Map<String, Integer> newQueuesByVhost = new HashMap<>();
  private final Map<String, Set<Name>> newParametersByComponent = new HashMap<>();
  private int newVhosts;

  ImportDraft(Topology live, NodeRules rules) {
    this.live = live;
    this.rules = rules;
  }

  ImportPlan plan(List<String> warnings) {
    return new ImportPlan(List.copyOf(changes), warnings);
  }

  void put(Change.PutUser put) {
    record(put);
  }

  void put(Change.PutVhost put) {
    VhostDefinition vhost = put.vhost();
    if (vhost(vhost.name()) != null) {
      record(put);
      return;
    }
    rules.counts().checkVhost(live, newVhosts, vhost.name());
    newVhosts++;
    record(put);
    rules.defaultsFor(vhost, name -> user(name) != null).forEach(this::record);
  }

  private void record(Change change) {
    if (change instanceof Change.PutVhost put) {
      vhosts.put(put.vhost().name(), put.vhost());
    } else if (change instanceof Change.PutUser put) {
      users.put(put.user().name(), put.user());
    }
    changes.add(change);
  }

  void put(Permission permission) {
    requireBoth(permission.vhost(), permission.user());
    changes.add(new Change.PutPermission(permission));
  }

  void put(TopicPermission permission) {
    requireBoth(permission.vhost(), permission.user());
    changes.add(new Change.PutTopicPermission(permission));
  }

  void put(Policy policy) {
    requireVhost(policy.vhost());
    changes.add(new Change.PutPolicy(policy));
  }

  void put(Parameter parameter) {
    if (!parameter.component().isEmpty()) {
      requireVhost(parameter.vhost());
      Set<Name> added =
          newParametersByComponent.computeIfAbsent(
              parameter.component(), component -> new HashSet<>());
      Name name = new Name(parameter.vhost(), parameter.name());
      if (live.parameter(name.vhost, parameter.component(), name.name) == null
          && !added.contains(name)) {
        rules.counts().checkParameter(live, added.size(), parameter.component());
        added.add(name);
      }
    }
    changes.add(new Change.PutParameter(parameter));
  }

  void putContract(Parameter contract, boolean forced) {
    ContractRevision revision = new ContractRevision(live, contract);
    if (!forced && !revision.breaking().isEmpty()) {
      throw new DefinitionException(revision.objection());
    }
    put(contract);
    changes.add(revision.toHistory(""));
  }

  void add(ExchangeDefinition exchange) {
    requireVhost(exchange.vhost());
    ExchangeDefinition current = exchange(exchange.vhost(), exchange.name());
    if (current != null) {
      passOverIfRefused(() -> Declarations.checkEquivalent(exchange, current));
      return;
    }
    rules.checkPermitted(exchange);
    rules.counts().checkExchange(live, exchanges.size(), exchange);
    exchanges.put(new Name(exchange.vhost(), exchange.name()), exchange);
    changes.add(Change.AddExchange.of(exchange, unplaced -> unplaced));
  }

  void add(QueueDefinition queue) {
    Long limit = requireVhost(queue.vhost()).limits().number("max-queues");
    QueueDefinition current = queue(queue.vhost(), queue.name());
    if (current != null) {
      passOverIfRefused(() -> Declarations.checkEquivalent(queue, current));
      return;
    }
    passOverIfRefused(() -> rules.checkPermitted(queue));
    rules.counts().checkQueue(live, queues.size(), queue.name());
    VirtualHost vhost = live.vhost(queue.vhost());
    int existing = vhost == null ? 0 : vhost.queues().size();
    int count = existing + newQueuesByVhost.merge(queue.vhost(), 1, Integer::sum);
    if (limit != null && limit >= 0 && count > limit) {
      throw new DefinitionException("the vhost's limit of " + limit + " queues is reached");
    }
    queues.put(new Name(queue.vhost(), queue.name()), queue);
    changes.add(new Change.AddQueue(queue));
  }

  private static void passOverIfRefused(Runnable check) {
    try {
      check.run();
    } catch (AmqpException refusal) {
      throw new PassedOver(refusal.detail());
    }
  }

  void add(Binding binding) {
    requireVhost(binding.vhost());
    ExchangeDefinition source = requireExchange(binding.vhost(), binding.source());
    if (binding.toQueue()) {
      QueueDefinition queue = queue(binding.vhost(), binding.destination());
      if (queue == null) {
        throw Refusals.noQueue(binding.vhost(), binding.destination());
      } else if (queue.owner() != null) {
        throw Declarations.locked(queue);
      }
    } else {
      requireExchange(binding.vhost(), binding.destination());
    }
    Declarations.routingType(source)
        .<BindingTarget>newRouter(source.arguments())
        .check(binding.key(), binding.arguments());
    Exchange existing = liveExchange(binding.vhost(), binding.source());
    if (existing == null || !existing.bindings().contains(binding)) {
      changes.add(new Change.AddBinding(binding));
    }
  }

  @Nullable User user(String name) {
    return users.containsKey(name) ? users.get(name) : live.user(name);
  }

  @Nullable VhostDefinition vhost(String name) {
    VirtualHost vhost = live.vhost(name);
    return vhosts.containsKey(name) || vhost == null ? vhosts.get(name) : vhost.definition();
  }

  VhostDefinition requireVhost(String name) {
    VhostDefinition vhost = vhost(name);
    if (vhost == null) {
      throw new DefinitionException("no vhost '" + Fields.checkName("vhost", name) + "'");
    }
    return vhost;
  }

  @Nullable QueueDefinition queue(String vhostName, String name) {
    VirtualHost vhost = live.vhost(vhostName);
    Queue queue = vhost == null ? null : vhost.queue(name);
    return queue == null ? queues.get(new Name(vhostName, name)) : queue.definition();
  }

  private void requireBoth(String vhost, String user) {
    requireVhost(vhost);
    if (user(user) == null) {
      throw new DefinitionException("no user '" + Fields.checkName("user", user) + "'");
    }
  }

  private ExchangeDefinition requireExchange(String vhost, String name) {
    ExchangeDefinition exchange = exchange(vhost, name);
    if (exchange == null) {
      throw Refusals.noExchange(vhost, name);
    }
    return exchange;
  }

  private @Nullable ExchangeDefinition exchange(String vhost, String name) {
    if (VirtualHost.isBuiltIn(name)) {
      return VirtualHost.builtIn(vhost, name);
    }
    Exchange exchange = liveExchange(vhost, name);
    return exchange == null ? exchanges.get(new Name(vhost, name)) : exchange.definition();
  }

  private @Nullable Exchange liveExchange(String vhostName, String name) {
    VirtualHost vhost = live.vhost(vhostName);
    return vhost == null ? null : vhost.exchange(name);
  }
}
