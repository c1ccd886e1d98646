package dev.warren.queues.state;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The removals that a standby puts off until it has the queues to which messages have passed, each
 * queue's in their order. They are only in memory, since a feed that begins again describes every
 * removal anew.
 */
final class DeferredRemovals {
  private static final int MAX_STEPS = 250_000;

  /** A first batch has about this many for each queue, and must always fit. */
  private static final int STEPS_PER_QUEUE = 8;

  /** It may be taken once the batch of this number is released. */
  private record Step(long batch, Consumer<QueueState> removal) {}

  private final Map<Long, Deque<Step>> byQueue = new HashMap<>();
  private int steps;

  /** Makes the queue's later removals wait for this batch's release. */
  void holdFor(long queueId, long batch) {
    byQueue.computeIfAbsent(queueId, first -> new ArrayDeque<>()).add(new Step(batch, queue -> {}));
    steps++;
  }

  void applyOrDefer(QueueState queue, Consumer<QueueState> removal) {
    Deque<Step> waiting = byQueue.get(queue.id);
    if (waiting == null) {
      removal.accept(queue);
    } else {
      waiting.add(new Step(0, removal));
      steps++;
    }
  }

  boolean holds(long queueId) {
    return byQueue.containsKey(queueId);
  }

  List<Long> queueIds() {
    return List.copyOf(byQueue.keySet());
  }

  void release(QueueState queue, long released) {
    Deque<Step> waiting = byQueue.get(queue.id);
    while (waiting != null && !waiting.isEmpty() && waiting.getFirst().batch <= released) {
      waiting.removeFirst().removal.accept(queue);
      steps--;
    }
    if (waiting != null && waiting.isEmpty()) {
      byQueue.remove(queue.id);
    }
  }

  void forget(long queueId) {
    Deque<Step> waiting = byQueue.remove(queueId);
    steps -= waiting == null ? 0 : waiting.size();
  }

  /** Whether they take so much memory that the feed should begin again. */
  boolean isFull() {
    return steps > MAX_STEPS + STEPS_PER_QUEUE * byQueue.size();
  }
}
