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
 * Delivers a suspected poison message, on its last try before the delivery limit, alone to a
 * consumer that holds nothing else. If that consumer dies too, there is no doubt which message
 * killed it.
 *
 * <p>A consumer that acknowledges in batches settles nothing until it is sent more, so the wait for
 * it times out. The timeout doubles with each further failure, until it outlasts a message that
 * kills slowly.
 */
public final class PoisonIsolation {
  private static final long FIRST_WAIT_MS = 1_000;

  /** This many doublings outlast the default consumer timeout, which ends a consumer that hangs. */
  private static final int MAX_DOUBLINGS = 11;

  private final StepClock clock;
  private final LiveQueues liveQueues;

  private final Set<Consumer> awaited = new LinkedHashSet<>();
  private long nextDueMs = Entry.NEVER;

  public PoisonIsolation(StepClock clock, LiveQueues liveQueues) {
    this.clock = clock;
    this.liveQueues = liveQueues;
  }

  static boolean isOnLastChance(LiveQueue queue, Failures failures) {
    return failures.suspect() && failures.count() >= queue.settings.deliveryLimit();
  }

  /** Returns the next consumer that holds nothing, or else one whose wait has timed out. */
  @Nullable Consumer consumerFor(LiveQueue queue, Failures failures) {
    long doublings = Math.min(failures.count() - queue.settings.deliveryLimit(), MAX_DOUBLINGS);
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

  /**
   * Resumes deliveries to consumers whose wait has timed out, and forgets those that have settled
   * everything.
   */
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
