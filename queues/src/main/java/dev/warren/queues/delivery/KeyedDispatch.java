package dev.warren.queues.delivery;

import dev.warren.queues.deadletter.DeadLetters;
import dev.warren.queues.live.Consumer;
import dev.warren.queues.live.KeyOrder;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.state.Entry;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the next message and its consumer in a queue that is ordered by key ({@code
 * x-key-header}).
 */
public final class KeyedDispatch {
  interface ConsumerPicker {
    /** Returns null if no consumer has room for this message. */
    @Nullable Consumer pick(Entry entry);
  }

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
   * Returns the next delivery, or null if there can be none now.
   *
   * @param free takes an available consumer out of the round robin
   */
  @Nullable Choice next(LiveQueue queue, KeyOrder order, ConsumerPicker free) {
    while (true) {
      order.wakeStalled();
      Entry entry = deadLetters.nextUnexpired(queue, clock.nowMs() - 1);
      Consumer candidate = entry == null ? null : free.pick(entry);
      if (entry == null || candidate == null) {
        return null;
      }
      KeyOrder.KeyState keyState = order.keyStateOf(entry);
      Consumer taker =
          isDue(order, keyState, entry)
              ? keyState == null ? candidate : KeyOrder.takerOf(keyState, candidate)
              : null;
      if (taker != candidate) {
        // The candidate may have been chosen to receive a suspected poison message alone.
        candidate.isolated = false;
        queue.consumers.offer(candidate);
      }
      if (taker == candidate || (taker != null && taker.hasRoomOrWaits())) {
        if (keyState != null) {
          order.given(
              keyState, entry, taker, taker.client.mailbox.settlesBySending(taker.spec.noAck()));
        }
        return new Choice(entry, taker);
      } else if (!setAside(queue, order, keyState, entry, taker)) {
        return null;
      }
    }
  }

  /**
   * Returns the next message for {@code basic.get}, skipping keys that have an unacknowledged
   * message.
   */
  @Nullable Entry fetch(LiveQueue queue, KeyOrder order, boolean settled) {
    for (Entry entry; (entry = deadLetters.nextUnexpired(queue, clock.nowMs())) != null; ) {
      KeyOrder.KeyState keyState = order.keyStateOf(entry);
      boolean due = isDue(order, keyState, entry);
      if (due && (keyState == null || keyState.held == 0)) {
        if (keyState != null) {
          order.given(keyState, entry, null, settled);
        }
        return entry;
      } else if (!setAside(
          queue, order, keyState, entry, due && keyState != null ? keyState.holder : null)) {
        break;
      }
    }
    return null;
  }

  private boolean isDue(KeyOrder order, KeyOrder.@Nullable KeyState keyState, Entry entry) {
    return entry.notBeforeMs() <= clock.nowMs()
        && (keyState == null || !order.isBehindAnother(keyState, entry));
  }

  private boolean setAside(
      LiveQueue queue,
      KeyOrder order,
      KeyOrder.@Nullable KeyState keyState,
      Entry entry,
      @Nullable Consumer awaited) {
    if (keyState == null) {
      entry.startWaiting();
      return true;
    }
    liveQueues.watch(queue);
    return order.setAside(
        keyState, entry, awaited == null || awaited.cancelled ? null : awaited, clock.nowMs());
  }
}
