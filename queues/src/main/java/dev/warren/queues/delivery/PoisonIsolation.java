package dev.warren.queues.delivery;

import dev.warren.queues.live.Consumer;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.Failures;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Sends a suspect on its last chance alone to a consumer that holds nothing else. If that consumer
 * dies too, there is no doubt which message killed it.
 *
 * <p>A consumer that acknowledges in batches settles nothing until it is sent more, so the wait for
 * it has an end. The wait doubles with each further failure, until it outlasts a slow poison.
 */
public final class PoisonIsolation {
  private final StepClock clock;
  private final LiveQueues liveQueues;

  private static final long FIRST_WAIT_MS = 1_000;

  /** Enough to pass the default consumer timeout, which ends a consumer that hangs. */
  private static final int MOST_DOUBLINGS = 11;

  private final Set<Consumer> awaited = new LinkedHashSet<>();
  private long nextDueMs = Entry.NEVER;

  public PoisonIsolation(StepClock clock, LiveQueues liveQueues) {
    this.clock = clock;
    this.liveQueues = liveQueues;
  }

  static boolean isOnLastChance(LiveQueue queue, Failures failures) {
    return failures.suspect() && failures.count() >= queue.settings.deliveryLimit();
  }

  /** The next consumer that holds nothing, or else one that has been waited for in vain. */
  @Nullable Consumer consumerFor(LiveQueue queue, Failures failures) {
    long doublings = Math.min(failures.count() - queue.settings.deliveryLimit(), MOST_DOUBLINGS);
    long endMs = clock.nowMs() + (FIRST_WAIT_MS << doublings);
    boolean singleActive = queue.settings.singleActiveConsumer();
    List<Consumer> busy = new ArrayList<>();
    Consumer chosen = queue.consumers.take(singleActive);
    while (chosen != null && chosen.held > 0 && chosen.awaitedUntilMs > clock.nowMs()) {
      busy.add(chosen);
      chosen = queue.consumers.take(singleActive);
    }
    busy.forEach(queue.consumers::offer);
    if (chosen == null) {
      busy.forEach(consumer -> await(consumer, endMs));
    } else if (chosen.held == 0 && !chosen.spec.noAck()) {
      chosen.isolated = true;
      await(chosen, endMs);
    }
    return chosen;
  }

  private void await(Consumer consumer, long endMs) {
    consumer.awaitedUntilMs = Math.min(consumer.awaitedUntilMs, endMs);
    awaited.add(consumer);
    nextDueMs = Math.min(nextDueMs, endMs);
  }

  public long nextDueMs() {
    return nextDueMs;
  }

  /** Serves again those whose time is up, and forgets those that have settled everything. */
  public void endWaits() {
    if (nextDueMs > clock.nowMs()) {
      return;
    }
    nextDueMs = Entry.NEVER;
    for (Consumer consumer : List.copyOf(awaited)) {
      if (consumer.awaitedUntilMs <= clock.nowMs()) {
        consumer.isolated = false;
        consumer.queue.consumers.offer(consumer);
        liveQueues.changed(consumer.queue);
        awaited.remove(consumer);
      } else if (consumer.awaitedUntilMs == Entry.NEVER) {
        awaited.remove(consumer);
      } else {
        nextDueMs = Math.min(nextDueMs, consumer.awaitedUntilMs);
      }
    }
  }
}
