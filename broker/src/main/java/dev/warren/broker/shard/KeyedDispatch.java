package dev.warren.broker.shard;

import dev.warren.broker.queue.Entry;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Chooses message and consumer in a queue that is ordered by key. */
final class KeyedDispatch {
  /** A message, and who gets it. */
  record Choice(Entry entry, Consumer consumer) {}

  private final Office office;
  private final DeadLetters deadLetters;

  KeyedDispatch(Office office, DeadLetters deadLetters) {
    this.office = office;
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
      Entry entry = deadLetters.nextUnexpired(queue, office.nowMs - 1);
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
          order.given(line, entry, taker, taker.peer.mailbox.settlesBySending(taker.spec.noAck()));
        }
        return new Choice(entry, taker);
      } else if (!setAside(queue, order, line, entry, taker)) {
        return null;
      }
    }
  }

  /** The next message for a get, which is never one whose key is out. */
  @Nullable Entry fetch(LiveQueue queue, KeyOrder order, boolean settled) {
    for (Entry entry; (entry = deadLetters.nextUnexpired(queue, office.nowMs)) != null; ) {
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
    return entry.notBeforeMs() <= office.nowMs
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
    office.watch(queue);
    return order.setAside(
        line, entry, awaited == null || awaited.cancelled ? null : awaited, office.nowMs);
  }
}
