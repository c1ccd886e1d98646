package dev.warren.broker.topology;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Every queue by id, hidden ones included, and those who follow their coming and going. */
final class QueueRegistry {
  final Map<Long, Queue> byId = new ConcurrentHashMap<>();
  final List<TopologyListener> listeners = new CopyOnWriteArrayList<>();

  void define(Queue queue) {
    listeners.forEach(listener -> listener.queueDefined(queue));
    byId.put(queue.id(), queue);
  }

  void forget(Queue queue) {
    byId.remove(queue.id());
    listeners.forEach(listener -> listener.queueRemoved(queue));
  }
}
