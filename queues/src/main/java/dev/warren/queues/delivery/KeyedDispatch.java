package dev.warren.queues.delivery;

import dev.warren.queues.deadletter.DeadLetters;
import dev.warren.queues.live.Consumer;
import dev.warren.queues.live.KeyOrder;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.state.Entry;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Chooses message and consumer in a queue that is ordered by key. */
public final class KeyedDispatch {
  /** A message, and who gets it. */
  record Choice(Entry entry, Consumer consumer) {}

  private final StepClock clock;
  private final LiveQueues liveQueues;
  private final DeadLetters deadLetters;

  public KeyedDispatch(StepClock clock, LiveQueues liveQueues, DeadLetters deadLetters) {
    this.clock = clock;
    this.liveQueues = liveQueues;
    this.deadLetters = deadLetters;
  }

  /**
   * The next delivery, if there can be one.
   *
   * @param free takes a consumer that has room out of the round
   */
  @Nullable Choice next(LiveQueue queue, KeyOrder order, Function<Entry, @Nullable Consumer> free) {
    while (true) {
      order.wakeStalled();
      Entry entry = deadLetters.nextUnexpired(queue, clock.nowMs() - 1);
      Consumer candidate = entry == null ? null : free.apply(entry);
      if (entry == null || candidate == null) {
        return null;
      }
      KeyOrder.Line line = order.lineOf(entry);
      Consumer taker =
          isDue(order, line, entry)
              ? line == null ? candidate : KeyOrder.takerOf(line, candidate)
              : null;
      if (taker != candidate) {
        // It may have been chosen to get a suspect alone.
        candidate.isolated = false;
        queue.consumers.offer(candidate);
      }
      if (taker == candidate || (taker != null && taker.hasRoomOrWaits())) {
        if (line != null) {
          order.given(
              line, entry, taker, taker.client.mailbox.settlesBySending(taker.spec.noAck()));
        }
        return new Choice(entry, taker);
      } else if (!setAside(queue, order, line, entry, taker)) {
        return null;
      }
    }
  }

  /** The next message for a get, which is never one whose key is out. */
  @Nullable Entry fetch(LiveQueue queue, KeyOrder order, boolean settled) {
    for (Entry entry; (entry = deadLetters.nextUnexpired(queue, clock.nowMs())) != null; ) {
      KeyOrder.Line line = order.lineOf(entry);
      boolean due = isDue(order, line, entry);
      if (due && (line == null || line.held == 0)) {
        if (line != null) {
          order.given(line, entry, null, settled);
        }
        return entry;
      } else if (!setAside(queue, order, line, entry, due && line != null ? line.holder : null)) {
        break;
      }
    }
    return null;
  }

  private boolean isDue(KeyOrder order, KeyOrder.@Nullable Line line, Entry entry) {
    return entry.notBeforeMs() <= clock.nowMs()
        && (line == null || !order.isBehindAnother(line, entry));
  }

  private boolean setAside(
      LiveQueue queue,
      KeyOrder order,
      KeyOrder.@Nullable Line line,
      Entry entry,
      @Nullable Consumer awaited) {
    if (line == null) {
      entry.startWaiting();
      return true;
    }
    liveQueues.watch(queue);
    return order.setAside(
        line, entry, awaited == null || awaited.cancelled ? null : awaited, clock.nowMs());
  }
}
