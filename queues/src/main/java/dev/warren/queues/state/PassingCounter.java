package dev.warren.queues.state;

import java.util.Map;
import java.util.stream.Collectors;

/** Keeps a feed's {@link Passings} at the primary, by watching the shard's outboxes drain. */
final class PassingCounter {
  private final ShardState state;
  private long sent;
  private long arrived;

  // Once each outbox has delivered this many letters, so many batches count as arrived.
  private Map<QueueState, Long> marks = Map.of();
  private long marked;

  PassingCounter(ShardState state) {
    this.state = state;
  }

  Passings afterBatch(boolean passes) {
    sent += passes ? 1 : 0;
    noteArrivals();
    // What waits to be parked has yet to reach an outbox.
    if (arrived == marked && marked < sent && !waitsToPark()) {
      marked = sent;
      marks =
          state.queues().stream()
              .filter(queue -> queue.id < QueueState.PARKING_ID)
              .collect(Collectors.toMap(queue -> queue, QueueState::everEnqueued));
      noteArrivals();
    }
    return new Passings(sent, arrived);
  }

  private boolean waitsToPark() {
    return state.has(QueueState.PARKING_ID) && state.queue(QueueState.PARKING_ID).messages() > 0;
  }

  private void noteArrivals() {
    if (marks.entrySet().stream()
        .allMatch(
            mark -> mark.getKey().everEnqueued() - mark.getKey().messages() >= mark.getValue())) {
      arrived = marked;
    }
  }
}
