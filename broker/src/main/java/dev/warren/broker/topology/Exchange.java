package dev.warren.broker.topology;

import dev.warren.broker.policy.Policies;
import dev.warren.codec.FieldTable;
import dev.warren.routing.ExchangeType;
import dev.warren.routing.Router;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** An exchange in the topology, with the bindings that start at it. */
public final class Exchange extends BindingTarget {
  static final String ALTERNATE = "alternate-exchange";

  final Router<BindingTarget> router;
  final Set<Binding> outbound = ConcurrentHashMap.newKeySet();
  final @Nullable Queue hiddenQueue;

  private final ExchangeDefinition definition;
  private final ExchangeType routingType;
  private volatile @Nullable String alternate;
  volatile @Nullable String trailHeader;

  Exchange(ExchangeDefinition definition, @Nullable Queue hiddenQueue, Policies policies) {
    this.definition = definition;
    this.hiddenQueue = hiddenQueue;
    this.routingType = Declarations.routingType(definition);
    this.router = routingType.newRouter(definition.arguments());
    applyPolicies(policies);
  }

  public ExchangeDefinition definition() {
    return definition;
  }

  @Override
  public String hashName() {
    return "x:" + name();
  }

  public String name() {
    return definition.name();
  }

  /**
   * Returns the hidden queue where a delayed exchange's messages wait, or null for another type.
   */
  public @Nullable Queue delayQueue() {
    return hiddenQueue == null || hiddenQueue.isHistory() ? null : hiddenQueue;
  }

  /** Returns the hidden queue of a recent-history exchange, or null. */
  public @Nullable Queue historyQueue() {
    return hiddenQueue != null && hiddenQueue.isHistory() ? hiddenQueue : null;
  }

  public boolean isTopic() {
    return routingType == ExchangeType.TOPIC;
  }

  public Set<Binding> bindings() {
    return Collections.unmodifiableSet(outbound);
  }

  /** Throws if this type of exchange cannot take the binding's key or arguments. */
  public void check(Binding binding) {
    router.check(binding.key(), binding.arguments());
  }

  @Nullable String alternate() {
    return alternate;
  }

  void applyPolicies(Policies policies) {
    if (name().equals(SystemExchanges.EVENTS)) {
      // An alternate exchange would let a policymaker read events that are for administrators.
      return;
    }
    String own = definition.arguments().text(ALTERNATE);
    FieldTable policy = policies.over(definition.arguments()).forExchange(name());
    alternate = own != null ? own : policy.text(ALTERNATE);
    trailHeader = policy.text("trail-header");
  }

  @Override
  boolean outlivesRestart() {
    return definition.durable();
  }
}
