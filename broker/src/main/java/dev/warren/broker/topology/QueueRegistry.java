package dev.warren.broker.topology;

import dev.warren.queues.definition.QueueDefinition;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/**
 * Indexes all queues of the topology by id, hidden ones included, and notifies listeners of their
 * changes.
 */
final class QueueRegistry {
  final Map<Long, Queue> byId = new ConcurrentHashMap<>();
  final List<TopologyListener> listeners = new CopyOnWriteArrayList<>();

  /** Follows the commit that is being applied. */
  ChangeObserver observer = ChangeObserver.NONE;

  private volatile Predicate<String> isLocalShard = shard -> true;

  void locateBy(Predicate<String> isLocal) {
    isLocalShard = isLocal;
    byId.values().forEach(this::locate);
  }

  private void locate(Queue queue) {
    queue.local = isLocalShard.test(queue.definition().shard());
  }

  void define(Queue queue) {
    locate(queue);
    listeners.forEach(listener -> listener.queueDefined(queue));
    byId.put(queue.id(), queue);
  }

  void pause(Change.PauseQueue change) {
    Queue queue = byId.get(change.id());
    if (queue != null && queue.definition().role() == QueueDefinition.Role.ORDINARY) {
      queue.paused = change.paused();
      define(queue);
    }
  }

  void begin(Change.MoveQueue move) {
    Queue queue = byId.get(move.id());
    if (queue != null && queue.definition().move() == null && queue.concerns(move.from())) {
      relocate(queue.definition().on(move.to(), new QueueDefinition.Move(move.from(), true)));
    }
  }

  void advance(Change.AdvanceMove advance) {
    Queue queue = byId.get(advance.id());
    QueueDefinition now = queue == null ? null : queue.definition();
    if (now != null
        && now.shard().equals(advance.to())
        && now.move() != null
        && now.move().draining() == (advance.move() != null)) {
      relocate(now.on(advance.to(), advance.move()));
    }
  }

  void relocate(QueueDefinition wanted) {
    Queue queue = byId.get(wanted.id());
    if (queue != null && !queue.definition().equals(wanted)) {
      queue.relocate(wanted.shard(), wanted.move());
      locate(queue);
      listeners.forEach(listener -> listener.queueMoved(queue));
    }
  }

  void forget(Queue queue) {
    byId.remove(queue.id());
    listeners.forEach(listener -> listener.queueRemoved(queue));
  }
}
