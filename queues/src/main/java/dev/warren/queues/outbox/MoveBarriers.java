package dev.warren.queues.outbox;

import dev.warren.queues.definition.DeclaredQueue;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.request.Request;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * Keeps the letters that a shard sends to a queue in order while that queue moves. Letters go to
 * the new shard only once the old one has passed on all that it was sent.
 */
public final class MoveBarriers {
  /** One step of a queue's move, and the former shards that have not caught up with it yet. */
  private record Step(QueueDefinition definition, Set<String> awaited) {}

  private final OtherShards otherShards;
  private final Outboxes outboxes;
  private final Map<DeclaredQueue, Step> steps = new WeakHashMap<>();

  MoveBarriers(OtherShards otherShards, Outboxes outboxes) {
    this.otherShards = otherShards;
    this.outboxes = outboxes;
  }

  /** Whether a message may be sent to {@link #intakeOf} now. If not, ask again later. */
  @SuppressWarnings("ReferenceEquality") // A queue that has moved back has an equal definition.
  public boolean isOpen(DeclaredQueue queue) {
    QueueDefinition now = queue.definition();
    if (now.move() == null && queue.formerShards().isEmpty()) {
      return true;
    }
    Step step = steps.get(queue);
    if (step == null || step.definition != now) {
      step = begin(queue, now);
      steps.put(queue, step);
    }
    return step.awaited.isEmpty();
  }

  /**
   * Returns the shard to send to as of the last {@link #isOpen}, since another thread changes the
   * topology.
   */
  public String intakeOf(DeclaredQueue queue) {
    Step step = steps.isEmpty() ? null : steps.get(queue);
    return (step == null ? queue.definition() : step.definition).intakeShard();
  }

  private Step begin(DeclaredQueue queue, QueueDefinition now) {
    Set<String> awaited = new HashSet<>(now.isDraining() ? List.of() : now.shards());
    queue.formerShards().stream()
        .filter(shard -> outboxes.isBusy(shard, queue))
        .forEach(awaited::add);
    awaited.remove(now.intakeShard());
    for (String shard : List.copyOf(awaited)) {
      outboxes.afterDelivery(
          List.of(shard),
          queue,
          () ->
              otherShards.ask(
                  shard, new Request.Barrier(0, now.id()), passed -> awaited.remove(shard)));
    }
    return new Step(now, awaited);
  }
}
