package dev.warren.broker.topology;

import dev.warren.broker.contract.Contracts;
import dev.warren.broker.policy.Policies;
import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.queues.definition.QueueDefinition;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One namespace of exchanges, queues and bindings. One thread changes it; any may read it. */
public final class VirtualHost {

  private static final Map<String, String> BUILT_IN_EXCHANGES =
      Map.of(
          "",
          "direct",
          "amq.direct",
          "direct",
          "amq.fanout",
          "fanout",
          "amq.topic",
          "topic",
          "amq.headers",
          "headers",
          "amq.match",
          "headers",
          SystemExchanges.TRACE,
          "topic");

  private final QueueRegistry registry;
  private final Map<String, Exchange> exchanges = new ConcurrentHashMap<>();
  private final Map<String, Queue> queues = new ConcurrentHashMap<>();
  private final Set<Binding> suspended = ConcurrentHashMap.newKeySet();
  private final Permissions permissions = new Permissions();
  private final Contracts contracts = new Contracts();
  private volatile VhostDefinition definition;
  private volatile long id;
  private volatile Policies policies = Policies.NONE;
  private volatile List<MeshPeer> meshPeers = List.of();
  private boolean policiesChanged;

  VirtualHost(VhostDefinition definition, long id, QueueRegistry registry) {
    this.id = id;
    this.definition = definition;
    this.registry = registry;
    BUILT_IN_EXCHANGES.keySet().forEach(name -> addExchange(builtIn(name(), name), null));
  }

  /** One of the exchanges that need no declaration. */
  public static ExchangeDefinition builtIn(String vhost, String name) {
    boolean system = name.equals(SystemExchanges.TRACE) || SystemExchanges.appearsWhenBound(name);
    String type = system ? "topic" : Objects.requireNonNull(BUILT_IN_EXCHANGES.get(name));
    return new ExchangeDefinition(vhost, name, type, true, false, system, FieldTable.EMPTY);
  }

  public static boolean isBuiltIn(String exchange) {
    return BUILT_IN_EXCHANGES.containsKey(exchange) || SystemExchanges.appearsWhenBound(exchange);
  }

  public String name() {
    return definition.name();
  }

  /** Tells it from a deleted virtual host of the same name. */
  public long id() {
    return id;
  }

  public VhostDefinition definition() {
    return definition;
  }

  public @Nullable Exchange exchange(String name) {
    return exchanges.get(name);
  }

  public @Nullable Queue queue(String name) {
    return queues.get(name);
  }

  public Collection<Exchange> exchanges() {
    return Collections.unmodifiableCollection(exchanges.values());
  }

  public Collection<Queue> queues() {
    return Collections.unmodifiableCollection(queues.values());
  }

  /**
   * Returns the bindings of shovels' buffers whose exchange is missing. They are restored with it,
   * so that a shovel misses nothing of an exchange that is declared anew.
   */
  public Set<Binding> suspendedBindings() {
    return Collections.unmodifiableSet(suspended);
  }

  public Permissions permissions() {
    return permissions;
  }

  public Contracts contracts() {
    return contracts;
  }

  public Policies policies() {
    return policies;
  }

  public List<MeshPeer> meshPeers() {
    return meshPeers;
  }

  public @Nullable MeshPeer meshPeer(String site) {
    return meshPeers.stream().filter(peer -> peer.site().equals(site)).findAny().orElse(null);
  }

  public @Nullable BindingTarget destinationOf(Binding binding) {
    return binding.toQueue() ? queue(binding.destination()) : exchange(binding.destination());
  }

  void redefine(VhostDefinition changed) {
    definition = changed;
  }

  void setId(long changed) {
    if (id != changed) {
      id = changed;
      Stream.concat(
              queues.values().stream(),
              exchanges.values().stream().flatMap(each -> Stream.ofNullable(each.hiddenQueue)))
          .forEach(
              queue -> {
                queue.vhostId = changed;
                registry.define(queue);
              });
    }
  }

  void setPolicies(Policies changed) {
    policies = changed;
    policiesChanged = true;
  }

  /** Runs once after a list of changes, so that an import of many policies costs one pass. */
  void applyPolicies() {
    if (policiesChanged) {
      policiesChanged = false;
      exchanges.values().forEach(exchange -> exchange.applyPolicies(policies));
      for (Queue queue : queues.values()) {
        if (queue.applyPolicies(policies)) {
          registry.define(queue);
        }
      }
    }
  }

  void addExchange(ExchangeDefinition exchange, @Nullable QueueDefinition hiddenQueue) {
    if (!exchanges.containsKey(exchange.name())) {
      Queue hidden = hiddenQueue == null ? null : new Queue(hiddenQueue, id, policies);
      if (hidden != null) {
        registry.define(hidden);
      }
      Exchange added = new Exchange(exchange, hidden, policies);
      // Restore the suspended bindings before any publisher can find the exchange.
      for (Binding binding : List.copyOf(suspended)) {
        if (binding.source().equals(added.name()) && suspended.remove(binding)) {
          bind(added, binding);
        }
      }
      exchanges.put(added.name(), added);
      registry.observer.added(added);
    }
  }

  void addQueue(QueueDefinition definition) {
    if (!queues.containsKey(definition.name())) {
      Queue queue = new Queue(definition, id, policies);
      // Tell its shard before any publisher can find the queue.
      registry.define(queue);
      queues.put(queue.name(), queue);
      registry.observer.added(queue);
    }
  }

  void putMeshPeer(Change.PutMeshPeer put) {
    MeshPeer known = meshPeer(put.site());
    Queue queue = queue(QueueDefinition.MESH_PREFIX + put.site());
    if (known == null && queue != null) {
      meshPeers =
          Stream.concat(meshPeers.stream(), Stream.of(new MeshPeer(queue, put.proof()))).toList();
    } else if (known != null && put.replace()) {
      known.proof = put.proof();
    }
  }

  void bind(Binding binding) {
    if (SystemExchanges.appearsWhenBound(binding.source())) {
      addExchange(builtIn(name(), binding.source()), null);
    }
    Exchange source = exchange(binding.source());
    if (source == null) {
      suspendIfOfBuffer(binding);
    } else {
      bind(source, binding);
    }
  }

  private void suspendIfOfBuffer(Binding binding) {
    if (destinationOf(binding) instanceof Queue queue && queue.isShovelBuffer()) {
      suspended.add(binding);
    }
  }

  private void bind(Exchange source, Binding binding) {
    BindingTarget destination = destinationOf(binding);
    if (destination != null && !source.outbound.contains(binding)) {
      try {
        source.check(binding);
      } catch (AmqpException sourceWasReplaced) {
        return;
      }
      source.router.bind(binding.key(), binding.arguments(), destination);
      destination.inbound.add(binding);
      source.outbound.add(binding);
      registry.observer.bound(binding);
    }
  }

  void unbind(Binding binding) {
    suspended.remove(binding);
    Deque<BindingTarget> toRemove = new ArrayDeque<>();
    unbind(binding, toRemove);
    removeAll(toRemove);
  }

  void remove(BindingTarget target) {
    removeAll(new ArrayDeque<>(List.of(target)));
  }

  /**
   * This loops instead of recursing, since auto-delete exchanges can form a chain of any length.
   */
  private void removeAll(Deque<BindingTarget> toRemove) {
    for (BindingTarget target = toRemove.poll(); target != null; target = toRemove.poll()) {
      target.inbound.forEach(binding -> unbind(binding, toRemove));
      if (target instanceof Exchange exchange) {
        exchange.outbound.forEach(this::suspendIfOfBuffer);
        exchange.outbound.forEach(binding -> unbind(binding, toRemove));
        if (exchanges.remove(exchange.name(), exchange)) {
          if (exchange.hiddenQueue != null) {
            registry.forget(exchange.hiddenQueue);
          }
          registry.observer.removed(exchange);
        }
      } else if (target instanceof Queue queue && queues.remove(queue.name(), queue)) {
        suspended.removeIf(binding -> binding.destination().equals(queue.name()));
        if (queue.isForMesh()) {
          meshPeers = meshPeers.stream().filter(peer -> !peer.queue().equals(queue)).toList();
        }
        registry.forget(queue);
        registry.observer.removed(queue);
      }
    }
  }

  private void unbind(Binding binding, Deque<BindingTarget> toRemove) {
    Exchange source = exchange(binding.source());
    BindingTarget destination = destinationOf(binding);
    if (source != null && destination != null && source.outbound.remove(binding)) {
      source.router.unbind(binding.key(), binding.arguments(), destination);
      destination.inbound.remove(binding);
      registry.observer.unbound(binding);
      if (source.definition().autoDelete() && source.outbound.isEmpty()) {
        toRemove.add(source);
      }
    }
  }

  void removeIf(Predicate<BindingTarget> toRemove) {
    queues.values().stream().filter(toRemove).forEach(this::remove);
    exchanges.values().stream().filter(toRemove).forEach(this::remove);
  }
}
