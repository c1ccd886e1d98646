package dev.warren.queues.live;

import dev.warren.queues.state.Claim;
import dev.warren.queues.state.QueueState;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** Tracks the numbering of deliveries for one link's subscription to a queue. */
public final class LinkCursor {
  private static final int NUMBERS_PER_MS_BITS = 20;

  /** A link's sender id, and a number above all that it has been given. */
  public record Series(long sender, long next) {}

  public final QueueState queue;
  public final long link;
  public final long sender;
  public final Deque<Long> toRepeat;
  public long fresh;
  public long expected = -1;

  public LinkCursor(QueueState queue, long link, Series series, long nowMs) {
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

  public boolean mayGive(long number) {
    Claim claim = number == expected ? null : queue.claim(link);
    return claim == null || claim.isSettledBelow(number);
  }

  public static long firstNumberAt(long nowMs) {
    return nowMs << NUMBERS_PER_MS_BITS;
  }
}
