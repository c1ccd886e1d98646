package dev.warren.broker.backlog;

import dev.warren.broker.session.SessionContext;
import dev.warren.broker.topology.Queue;
import dev.warren.concurrent.Futures;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.request.Capacity;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Reserves capacity in a job's target queues for one step of the job, so that it pushes no message
 * out.
 */
final class CapacityReservation {
  private CapacityReservation() {}

  /** Runs a step with the capacity that all targets have granted, and then releases it. */
  static <T> CompletableFuture<T> around(
      SessionContext session,
      List<Queue> targets,
      int messages,
      Function<Capacity, CompletableFuture<T>> step) {
    long holder = QueueDefinition.newId();
    Capacity wanted = new Capacity(messages, Long.MAX_VALUE);
    List<Queue> limited =
        targets.stream()
            .filter(queue -> queue.settings().limitsLength() || queue.settings().usesKeyMemory())
            .toList();
    CompletableFuture<Capacity> min = CompletableFuture.completedFuture(Capacity.UNLIMITED);
    for (Queue queue : limited) {
      min =
          min.thenCombine(
              session.shards.ask(
                  queue, ticket -> new Request.Reserve(ticket, queue.id(), holder, wanted, false)),
              (capacity, answer) ->
                  answer instanceof Event.Reserved reserved
                      ? capacity.min(reserved.capacity())
                      : capacity);
    }
    CompletableFuture<T> result = min.thenCompose(step);
    return result
        .handle(
            (done, failure) ->
                limited.stream()
                    .map(
                        queue ->
                            session.shards.ask(
                                queue,
                                ticket -> Request.Reserve.release(ticket, queue.id(), holder)))
                    .toList())
        .thenCompose(Futures::all)
        .thenCompose(released -> result);
  }
}
