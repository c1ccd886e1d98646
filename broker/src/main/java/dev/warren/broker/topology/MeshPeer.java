package dev.warren.broker.topology;

import dev.warren.codec.FieldTable;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.routing.ExchangeType;
import dev.warren.routing.Router;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Another site of the event mesh, as one virtual host sees it: its subscriptions, and the queue
 * where its events wait. It is removed with that queue.
 */
public final class MeshPeer {
  /** The subscriptions of one type to one exchange. */
  static final class Filter {
    final Router<BindingTarget> router;
    private int size;

    private Filter(ExchangeType type) {
      this.router = type.newRouter(FieldTable.EMPTY);
    }
  }

  private final Queue queue;
  private final Set<MeshSubscription> subscriptions = ConcurrentHashMap.newKeySet();
  private final Map<String, Map<ExchangeType, Filter>> filters = new ConcurrentHashMap<>();
  volatile String proof;

  MeshPeer(Queue queue, String proof) {
    this.queue = queue;
    this.proof = proof;
  }

  public String site() {
    return queue.name().substring(QueueDefinition.MESH_PREFIX.length());
  }

  public Queue queue() {
    return queue;
  }

  /**
   * Returns the credential that only this site can present, which tells it from any other of its
   * name.
   */
  public String proof() {
    return proof;
  }

  public Set<MeshSubscription> subscriptions() {
    return Collections.unmodifiableSet(subscriptions);
  }

  Collection<Filter> filtersOf(String exchange) {
    Map<ExchangeType, Filter> byType = filters.get(exchange);
    return byType == null ? List.of() : byType.values();
  }

  void add(MeshSubscription subscription) {
    if (subscriptions.add(subscription)) {
      Filter filter = filterFor(subscription);
      filter.router.bind(subscription.key(), subscription.arguments(), queue);
      filter.size++;
    }
  }

  void remove(MeshSubscription subscription) {
    if (subscriptions.remove(subscription)) {
      Filter filter = filterFor(subscription);
      filter.router.unbind(subscription.key(), subscription.arguments(), queue);
      if (--filter.size == 0) {
        filters.computeIfPresent(
            subscription.exchange(),
            (name, byType) -> {
              byType.remove(subscription.type());
              return byType.isEmpty() ? null : byType;
            });
      }
    }
  }

  private Filter filterFor(MeshSubscription subscription) {
    return filters
        .computeIfAbsent(subscription.exchange(), name -> new ConcurrentHashMap<>(2))
        .computeIfAbsent(subscription.type(), Filter::new);
  }
}
