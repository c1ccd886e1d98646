package dev.warren.queues.trail;

import dev.warren.codec.record.Tag;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What has become of an event in one queue, or for one named consumer of a stream.
 *
 * @param site empty for this site
 * @param delayed whether {@code queue} is the name of a delayed exchange, in which it waits
 * @param timeMs when it reached its state
 * @param deliveredMs when it was last delivered, or zero
 */
@Tag("TrailDelivery")
public record TrailDelivery(
    @Tag("site") String site,
    @Tag("queue") String queue,
    @Tag("delayed") boolean delayed,
    @Tag("consumer") @Nullable String consumer,
    @Tag("state") String state,
    @Tag("reason") @Nullable String reason,
    @Tag("time") long timeMs,
    @Tag("enqueued") long enqueuedMs,
    @Tag("delivered") long deliveredMs,
    @Tag("attempts") int attempts) {
  static final String HANDED_OVER = "queue_moved";

  public TrailDelivery {
    Objects.requireNonNull(site);
    Objects.requireNonNull(queue);
    Objects.requireNonNull(state);
  }

  TrailDelivery at(String name) {
    return new TrailDelivery(
        name, queue, delayed, consumer, state, reason, timeMs, enqueuedMs, deliveredMs, attempts);
  }

  /** Whether another tells how this went on, after its queue had moved to another shard. */
  boolean isContinuedAmong(List<TrailDelivery> all) {
    return HANDED_OVER.equals(reason)
        && all.stream()
            .filter(other -> site.equals(other.site) && queue.equals(other.queue))
            .anyMatch(other -> !HANDED_OVER.equals(other.reason) || other.enqueuedMs > enqueuedMs);
  }
}
