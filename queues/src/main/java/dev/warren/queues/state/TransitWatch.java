package dev.warren.queues.state;

import dev.warren.queues.message.Notes;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Works out a feed's {@link Transit} at the primary. */
final class TransitWatch {
  /** Nothing is known of the time before the feed. */
  boolean missed = true;

  boolean relayed;

  private final ShardState state;

  /** The queues that have passed a letter on while they were not in the feed. */
  private final Set<Long> unfollowed = new HashSet<>();

  private long watch;

  /** How many letters each outbox must have delivered, or null until that is known. */
  private @Nullable Map<QueueState, Long> marks;

  TransitWatch(ShardState state) {
    this.state = state;
  }

  /** A message that was published to such a queue is of no concern, since no standby has had it. */
  void passedUnfollowed(Entry entry) {
    if (!unfollowed.contains(entry.queueId())
        && OldestMessages.withoutLargeBody(entry).notes().get(Notes.PUBLISHED) != null) {
      unfollowed.add(entry.queueId());
    }
  }

  /** Says that a queue joins the feed, or is deleted. */
  void reached(long queueId) {
    missed |= unfollowed.remove(queueId);
  }

  /** Each new number begins a watch, and zero asks for none. */
  Transit afterBatch(long asked) {
    if (asked != watch) {
      watch = asked;
      marks = null;
      relayed = false;
    }
    // What waits to be parked has yet to reach an outbox.
    if (marks == null && watch != 0 && state.queue(QueueState.PARKING_ID).messages() == 0) {
      marks =
          state.queues().stream()
              .filter(queue -> queue.id < QueueState.PARKING_ID)
              .collect(Collectors.toMap(queue -> queue, QueueState::everEnqueued));
    }
    Transit transit = new Transit(hasArrived(), relayed, missed);
    missed = false;
    return transit;
  }

  private boolean hasArrived() {
    return marks != null
        && marks.entrySet().stream()
            .allMatch(
                mark -> mark.getKey().everEnqueued() - mark.getKey().messages() >= mark.getValue());
  }
}
