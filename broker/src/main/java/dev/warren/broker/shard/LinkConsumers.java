package dev.warren.broker.shard;

import dev.warren.broker.port.Event;
import dev.warren.broker.queue.Claim;
import dev.warren.broker.queue.Entry;
import dev.warren.broker.queue.QueueState;
import dev.warren.broker.topology.QueueDefinition;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Numbers what links consume. A number is committed before it is seen, and a link that comes back
 * is first given its unsettled messages again, with the same numbers.
 *
 * <p>Numbers count up by one. Before they jump, all lower ones must be settled, since the receiver
 * takes a jump to mean that. Each subscription jumps to the time of day, so a queue that is
 * restored from a backup does not give an old number to a new message.
 */
final class LinkConsumers {
  private static final int NUMBERS_PER_MS_BITS = 20;

  private static final int MOST_REMEMBERED = 256;

  /** Whose numbers a link gives, and one above all that it has given. */
  record Series(long sender, long next) {}

  /** Where one subscription stands. */
  static final class Cursor {
    private final QueueState queue;
    private final long link;
    private final long sender;
    private final Deque<Long> toRepeat;
    private long fresh;
    private long expected = -1;

    private Cursor(QueueState queue, long link, Series series, long nowMs) {
      Claim claim = queue.claim(link);
      this.queue = queue;
      this.link = link;
      this.sender = series.sender();
      this.toRepeat = new ArrayDeque<>(claim == null ? List.of() : claim.messageIds());
      this.fresh = Math.max(series.next(), firstNumberAt(nowMs));
    }

    boolean takesNew() {
      return toRepeat.isEmpty() && mayGive(fresh);
    }

    private boolean mayGive(long number) {
      Claim claim = number == expected ? null : queue.claim(link);
      return claim == null || claim.isSettledBelow(number);
    }
  }

  private final Office office;

  LinkConsumers(Office office) {
    this.office = office;
  }

  static long firstNumberAt(long nowMs) {
    return nowMs << NUMBERS_PER_MS_BITS;
  }

  /** Keeps claimed messages from everyone else, under a new leader too. */
  static void holdClaimed(QueueState queue) {
    for (Claim claim : queue.claims()) {
      claim.messageIds().stream()
          .map(queue::find)
          .filter(Objects::nonNull)
          .filter(entry -> !entry.isHeld())
          .forEach(Entry::hold);
    }
  }

  static @Nullable Consumer consumerOf(LiveQueue queue, long link) {
    return queue.links.stream()
        .filter(consumer -> consumer.spec.link() == link)
        .findAny()
        .orElse(null);
  }

  void attach(Consumer consumer) {
    LiveQueue queue = consumer.queue;
    long link = consumer.spec.link();
    if (!queue.isStream()) {
      consumer.cursor = new Cursor(queue.state, link, seriesOf(queue, link), office.nowMs);
    }
    queue.links.add(consumer);
    queue.obstruction().linkProgressMs = office.nowMs;
  }

  /**
   * A receiver keeps the marks of only so many senders. So a link that gives up its claims at every
   * pause, as queue federation does, must not come back as a new sender.
   */
  private static Series seriesOf(LiveQueue queue, long link) {
    Claim claim = queue.state.claim(link);
    if (claim != null) {
      return new Series(claim.sender(), claim.next());
    }
    Series former = queue.formerSeries.get(link);
    return former != null ? former : new Series(QueueDefinition.newId(), 0);
  }

  /** The next message that the consumer must be given again, if it may have it now. */
  @Nullable Entry nextRepeat(Consumer consumer, Cursor cursor) {
    Claim claim = cursor.queue.claim(cursor.link);
    while (claim != null && !cursor.toRepeat.isEmpty()) {
      Long number = claim.numberOf(cursor.toRepeat.getFirst());
      if (number == null) {
        cursor.toRepeat.removeFirst();
      } else if (!cursor.mayGive(number)) {
        return null;
      } else if (!consumer.peer.hasCredit()) {
        consumer.peer.block(consumer);
        return null;
      } else {
        announce(consumer, cursor, number);
        return cursor.queue.find(cursor.toRepeat.removeFirst());
      }
    }
    return null;
  }

  void number(Consumer consumer, Cursor cursor, Entry entry) {
    if (consumer.held == 0) {
      consumer.queue.obstruction().linkProgressMs = office.nowMs;
    }
    office.commands.claim(entry, cursor.link, cursor.sender, cursor.fresh);
    announce(consumer, cursor, cursor.fresh++);
  }

  private void announce(Consumer consumer, Cursor cursor, long number) {
    if (number != cursor.expected) {
      consumer.peer.tell(
          new Event.Numbered(consumer.spec.id(), cursor.sender, number), office.awaitCommit());
    }
    cursor.expected = number + 1;
  }

  /** The link is leaving for good. What it has been given becomes ordinary deliveries. */
  void giveUp(Consumer consumer) {
    Cursor cursor = consumer.cursor;
    if (cursor != null) {
      release(consumer.queue, cursor.link, List.copyOf(cursor.toRepeat));
    }
  }

  /** Someone else wants the queue's messages, so links that are away cannot keep theirs. */
  void releaseUnattended(LiveQueue queue) {
    for (Claim claim : queue.state.claims()) {
      if (claim.isForLink() && consumerOf(queue, claim.link()) == null) {
        release(queue, claim.link(), claim.messageIds());
      }
    }
  }

  private void release(LiveQueue queue, long link, List<Long> messageIds) {
    if (queue.formerSeries.size() >= MOST_REMEMBERED) {
      queue.formerSeries.clear();
    }
    queue.formerSeries.put(link, seriesOf(queue, link));
    office.commands.unclaim(queue.id(), link);
    messageIds.stream().map(queue.state::find).filter(Objects::nonNull).forEach(Entry::release);
    office.changed(queue);
  }
}
