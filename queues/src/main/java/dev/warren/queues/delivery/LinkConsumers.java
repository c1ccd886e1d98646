package dev.warren.queues.delivery;

import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.journal.Commits;
import dev.warren.queues.live.Consumer;
import dev.warren.queues.live.LinkCursor;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.request.Event;
import dev.warren.queues.state.Claim;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.Entry;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Numbers the deliveries to links (shovels, federation and the mesh), so that the receiver can drop
 * repeats. A number is committed before the link sees it. A link that reconnects first gets its
 * unsettled messages again, with the same numbers.
 *
 * <p>Numbers count up by one. Before they jump, all lower ones must be settled, since the receiver
 * takes a jump to mean that. Each subscription jumps to the time of day, so a queue that is
 * restored from a backup does not give an old number to a new message.
 */
public final class LinkConsumers {
  private static final int MAX_REMEMBERED = 256;

  private final StepClock clock;
  private final Commands commands;
  private final Commits commits;
  private final LiveQueues liveQueues;

  public LinkConsumers(StepClock clock, Commands commands, Commits commits, LiveQueues liveQueues) {
    this.clock = clock;
    this.commands = commands;
    this.commits = commits;
    this.liveQueues = liveQueues;
  }

  /** Marks claimed messages as held, so that a new leader delivers them to nobody else. */
  public static void holdClaimed(LiveQueue queue) {
    for (Claim claim : queue.state.claims()) {
      for (long id : claim.messageIds()) {
        Entry entry = queue.state.find(id);
        if (entry != null && !entry.isHeld()) {
          entry.hold();
          if (queue.keyOrder != null && claim.isForLink()) {
            queue.keyOrder.heldBy(entry, null);
          }
        }
      }
    }
  }

  /** Counts the messages that are kept for links which are not subscribed. */
  public static long reserved(LiveQueue queue) {
    return unattended(queue).mapToLong(Claim::size).sum();
  }

  private static Stream<Claim> unattended(LiveQueue queue) {
    return queue.state.claims().stream()
        .filter(claim -> claim.isForLink() && consumerOf(queue, claim.link()) == null);
  }

  /** Whether a link has nothing under way from its queue. A stream keeps no record of that. */
  public static boolean isSettled(Consumer link) {
    Claim claim = link.queue.state.claim(link.spec.link());
    return link.linkCursor != null && (claim == null || claim.size() == 0);
  }

  public static @Nullable Consumer consumerOf(LiveQueue queue, long link) {
    return queue.links.stream()
        .filter(consumer -> consumer.spec.link() == link)
        .findAny()
        .orElse(null);
  }

  public void attach(Consumer consumer) {
    LiveQueue queue = consumer.queue;
    long link = consumer.spec.link();
    if (!queue.isStream()) {
      consumer.linkCursor = new LinkCursor(queue.state, link, seriesOf(queue, link), clock.nowMs());
    }
    queue.links.add(consumer);
    queue.stall().linkProgressMs = clock.nowMs();
  }

  /**
   * Returns the link's sender id and next number. A receiver tracks only so many senders, so a link
   * that gives up its claims at every pause, as queue federation does, must keep its id.
   */
  private static LinkCursor.Series seriesOf(LiveQueue queue, long link) {
    Claim claim = queue.state.claim(link);
    if (claim != null) {
      return new LinkCursor.Series(claim.sender(), claim.next());
    }
    LinkCursor.Series former = queue.formerSeries.get(link);
    return former != null ? former : new LinkCursor.Series(QueueDefinition.newId(), 0);
  }

  /** The next message that the consumer must be given again, if it may have it now. */
  @Nullable Entry nextRepeat(Consumer consumer, LinkCursor cursor) {
    Claim claim = cursor.queue.claim(cursor.link);
    while (claim != null && !cursor.toRepeat.isEmpty()) {
      Long number = claim.numberOf(cursor.toRepeat.getFirst());
      if (number == null) {
        cursor.toRepeat.removeFirst();
      } else if (!cursor.mayGive(number)) {
        return null;
      } else if (!consumer.client.hasCredit()) {
        consumer.client.block(consumer);
        return null;
      } else {
        announce(consumer, cursor, number);
        return cursor.queue.find(cursor.toRepeat.removeFirst());
      }
    }
    return null;
  }

  void number(Consumer consumer, LinkCursor cursor, Entry entry) {
    if (consumer.held == 0) {
      consumer.queue.stall().linkProgressMs = clock.nowMs();
    }
    commands.claim(entry, cursor.link, cursor.sender, cursor.fresh);
    announce(consumer, cursor, cursor.fresh++);
  }

  private void announce(Consumer consumer, LinkCursor cursor, long number) {
    if (number != cursor.expected) {
      consumer.client.tell(
          new Event.Numbered(consumer.spec.id(), cursor.sender, number), commits.awaitCommit());
    }
    cursor.expected = number + 1;
  }

  /**
   * Releases the claims of a link that is leaving for good. What it holds becomes ordinary
   * deliveries.
   */
  public void giveUp(Consumer consumer) {
    LinkCursor cursor = consumer.linkCursor;
    if (cursor != null) {
      release(consumer.queue, cursor.link, List.copyOf(cursor.toRepeat));
    }
  }

  /**
   * Releases the claims of links that are not subscribed. Only an operator may ask for that, since
   * the messages may have arrived, and would then exist twice.
   */
  public void releaseUnattended(LiveQueue queue) {
    unattended(queue).toList().forEach(claim -> release(queue, claim.link(), claim.messageIds()));
  }

  private void release(LiveQueue queue, long link, List<Long> messageIds) {
    if (queue.formerSeries.size() >= MAX_REMEMBERED) {
      queue.formerSeries.clear();
    }
    queue.formerSeries.put(link, seriesOf(queue, link));
    commands.unclaim(queue.id(), link);
    messageIds.stream().map(queue.state::find).filter(Objects::nonNull).forEach(Entry::release);
    if (queue.keyOrder != null) {
      queue.keyOrder.settled(messageIds.stream().mapToLong(Long::longValue).toArray());
    }
    liveQueues.changed(queue);
  }
}
