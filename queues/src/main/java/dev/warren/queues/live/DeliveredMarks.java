package dev.warren.queues.live;

import dev.warren.queues.journal.CommitLog;
import dev.warren.queues.journal.Commits;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.QueueState;
import dev.warren.queues.state.ShardState;
import dev.warren.queues.state.Subqueue;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps the {@code redelivered} flag right across a crash without logging each delivery. A
 * delivered mark is committed some way ahead of the deliveries, and after a crash every message
 * below it counts as delivered. Its lead grows while messages flow, and is taken back when they
 * stop.
 */
public final class DeliveredMarks {
  private static final int FIRST_LEAD = 16;
  private static final int MAX_LEAD = 1 << 17;

  public static final class Mark {
    private final LiveQueue queue;
    private final Subqueue subqueue;

    /** Exactly the messages below this have been delivered. */
    private long delivered;

    private long committed;
    private long ticket;
    private long deliveredAtLastSweep;
    private int lead;

    private Mark(LiveQueue queue, Subqueue subqueue) {
      this.queue = queue;
      this.subqueue = subqueue;
      this.delivered = subqueue.deliveredMark();
      this.committed = delivered;
    }

    public boolean wasDelivered(Entry entry) {
      return entry.sequence() < delivered;
    }
  }

  private final Commands commands;
  private final CommitLog log;
  private final Commits commits;

  private final List<Mark> ahead = new ArrayList<>();

  public DeliveredMarks(ShardState state, Commands commands, CommitLog log, Commits commits) {

    this.commands = commands;
    this.log = log;
    this.commits = commits;
    for (QueueState queue : state.queues()) {
      for (Subqueue subqueue : queue.subqueues()) {
        if (subqueue.deliveredMark() > subqueue.nextSequence()) {
          commands.markDelivered(subqueue, subqueue.nextSequence());
        }
      }
    }
  }

  public Mark of(LiveQueue queue, Subqueue subqueue) {
    for (int i = 0; i < queue.marks.size(); i++) {
      if (queue.marks.get(i).subqueue == subqueue) {
        return queue.marks.get(i);
      }
    }
    Mark mark = new Mark(queue, subqueue);
    queue.marks.add(mark);
    return mark;
  }

  /** Notes a delivery, and returns the ticket that it must wait for. */
  public long deliver(Mark mark, Entry entry) {
    long sequence = entry.sequence();
    mark.delivered = Math.max(mark.delivered, sequence + 1);
    if (!entry.persistent()) {
      return 0;
    }
    if (sequence + mark.lead / 2 >= mark.subqueue.deliveredMark()) {
      refresh(mark);
      if (mark.lead == 0) {
        ahead.add(mark);
      }
      mark.lead = Math.min(MAX_LEAD, Math.max(FIRST_LEAD, mark.lead * 2));
      commands.markDelivered(mark.subqueue, mark.delivered + mark.lead);
      mark.ticket = commits.awaitCommit();
    }
    // A crash would repeat an uncommitted move into this queue, and no mark would cover the new
    // copy. A replicated shard delivers no message before its own commit, and need not wait for
    // later ones.
    if (mark.queue.movedTicket > 0
        && !log.isReplicated()
        && mark.queue.movedTicket > log.committed()) {
      return commits.awaitCommit();
    }
    if (sequence >= mark.committed) {
      refresh(mark);
    }
    return sequence < mark.committed ? 0 : mark.ticket;
  }

  private void refresh(Mark mark) {
    if (log.committed() >= mark.ticket) {
      mark.committed = mark.subqueue.deliveredMark();
    }
  }

  public boolean anyAhead() {
    return !ahead.isEmpty();
  }

  /**
   * Pulls marks back to what was really delivered: all of them, or those idle since the last sweep.
   */
  public void sweep(boolean all) {
    ahead.removeIf(
        mark -> {
          if (mark.queue.deleted) {
            return true;
          }
          boolean idle = all || mark.delivered == mark.deliveredAtLastSweep;
          mark.deliveredAtLastSweep = mark.delivered;
          if (idle && mark.delivered < mark.subqueue.deliveredMark()) {
            commands.markDelivered(mark.subqueue, mark.delivered);
            mark.committed = Math.min(mark.committed, mark.delivered);
          }
          mark.lead = idle ? 0 : mark.lead;
          return idle;
        });
  }
}
