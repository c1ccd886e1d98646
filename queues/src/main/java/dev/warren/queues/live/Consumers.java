package dev.warren.queues.live;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Chooses among a queue's consumers: highest priority first, and round robin among equals. */
public final class Consumers {
  private static final Comparator<Consumer> NEXT =
      (a, b) ->
          a.spec.priority() == b.spec.priority()
              ? Long.compare(a.turn, b.turn)
              : Long.compare(b.spec.priority(), a.spec.priority());

  private static final Comparator<Consumer> BY_SENIORITY =
      Comparator.<Consumer>comparingLong(consumer -> consumer.spec.priority())
          .reversed()
          .thenComparingLong(consumer -> consumer.sinceMs);

  private final Set<Consumer> all = new LinkedHashSet<>(2);

  /**
   * The round robin of consumers not known to be full. A full one drops out until it is offered
   * again.
   */
  private final PriorityQueue<Consumer> available = new PriorityQueue<>(1, NEXT);

  private @Nullable Consumer active;

  /** The one that should be active, if that is known. */
  private @Nullable Consumer best;

  private long turns;

  /** Cancelled consumers that still hold messages, which the next active one must not overtake. */
  private final List<Consumer> departed = new ArrayList<>(0);

  public int size() {
    return all.size();
  }

  public Collection<Consumer> all() {
    return all;
  }

  /** Returns the active consumer. Call it only for a queue with a single active consumer. */
  public @Nullable Consumer active() {
    chooseActive();
    return active;
  }

  public boolean admits(boolean exclusive) {
    return all.isEmpty() || (!exclusive && !all.iterator().next().spec.exclusive());
  }

  public void add(Consumer consumer) {
    all.add(consumer);
    best = best != null && BY_SENIORITY.compare(consumer, best) < 0 ? consumer : best;
    if (consumer.held > 0) {
      // If the queue has a single active consumer, this was it before the failover.
      active = consumer;
    }
    offer(consumer);
  }

  void remove(Consumer consumer) {
    all.remove(consumer);
    best = consumer == best ? null : best;
    if (consumer == active && !consumer.superseded) {
      awaitSettlement(consumer);
    }
    // Removing one from the round robin costs as much as a full sweep, so they are swept in bulk.
    if (available.size() > 2 * all.size()) {
      available.removeIf(each -> each.cancelled);
    }
  }

  /** Keeps other channels from becoming active until this former consumer holds nothing. */
  public void awaitSettlement(Consumer former) {
    departed.removeIf(each -> each.held == 0);
    if (former.held > 0 && former.queue.settings.singleActiveConsumer()) {
      departed.add(former);
    }
  }

  /**
   * Puts a consumer at the back of the round robin, unless it is there already. One that its client
   * held back has not had its turn, and keeps its place.
   */
  public void offer(Consumer consumer) {
    if (!consumer.available && !consumer.cancelled) {
      consumer.available = true;
      consumer.turn = consumer.blocked ? consumer.turn : turns++;
      available.add(consumer);
    }
  }

  /** Takes the next consumer that has room out of the round robin. */
  public @Nullable Consumer take(boolean singleActive) {
    if (singleActive && !chooseActive()) {
      return null;
    }
    for (Consumer next = available.poll(); next != null; next = available.poll()) {
      next.available = false;
      if (next.cancelled || next.isFull() || (singleActive && next != active)) {
        continue;
      }
      if (!next.isHeldBackByClient()) {
        return next;
      }
      next.client.block(next);
    }
    return null;
  }

  /**
   * The active consumer is the oldest of the highest priority. One that is outranked or cancelled
   * gets nothing more, and hands over once it has settled what it holds, so that order is kept.
   *
   * @return whether the active consumer may be served
   */
  private boolean chooseActive() {
    if (best == null) {
      best = all.stream().min(BY_SENIORITY).orElse(null);
    }
    if (best != active) {
      if ((active != null && active.held > 0 && !active.cancelled) || wouldOvertake(best)) {
        return false;
      }
      active = best;
      if (best != null) {
        offer(best);
      }
    }
    return true;
  }

  /**
   * Whether activating this consumer could break the order. One on the same channel cannot, and may
   * be waiting for more.
   */
  private boolean wouldOvertake(@Nullable Consumer next) {
    departed.removeIf(each -> each.held == 0);
    return next != null && departed.stream().anyMatch(each -> each.window != next.window);
  }
}
