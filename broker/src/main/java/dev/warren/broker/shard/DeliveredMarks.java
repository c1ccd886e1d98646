package dev.warren.broker.shard;

import dev.warren.broker.queue.Entry;
import dev.warren.broker.queue.Lane;
import dev.warren.broker.queue.QueueState;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps {@code redelivered=false} true across a crash without logging each delivery. A mark is
 * committed some way ahead of the deliveries, and after a crash everything below it counts as
 * delivered. The lead grows while messages flow, and is taken back when they stop.
 */
final class DeliveredMarks {
  private static final int FIRST_LEAD = 16;
  private static final int LONGEST_LEAD = 1 << 17;

  static final class Mark {
    private final LiveQueue queue;
    private final Lane lane;

    /** Exactly the messages below this have been delivered. */
    private long delivered;

    private long committed;
    private long ticket;
    private long deliveredAtLastSweep;
    private int lead;

    private Mark(LiveQueue queue, Lane lane) {
      this.queue = queue;
      this.lane = lane;
      this.delivered = lane.deliveredMark();
      this.committed = delivered;
    }

    boolean wasDelivered(Entry entry) {
      return entry.sequence() < delivered;
    }
  }

  private final Office office;
  private final List<Mark> ahead = new ArrayList<>();

  DeliveredMarks(Office office) {
    this.office = office;
    for (QueueState queue : office.state.queues()) {
      for (Lane lane : queue.lanes()) {
        if (lane.deliveredMark() > lane.nextSequence()) {
          office.commands.markDelivered(lane, lane.nextSequence());
        }
      }
    }
  }

  Mark of(LiveQueue queue, Lane lane) {
    for (int i = 0; i < queue.marks.size(); i++) {
      if (queue.marks.get(i).lane == lane) {
        return queue.marks.get(i);
      }
    }
    Mark mark = new Mark(queue, lane);
    queue.marks.add(mark);
    return mark;
  }

  /** Notes a delivery, and returns the ticket that it must wait for. */
  long deliver(Mark mark, Entry entry) {
    long sequence = entry.sequence();
    mark.delivered = Math.max(mark.delivered, sequence + 1);
    if (!entry.persistent()) {
      return 0;
    }
    if (sequence + mark.lead / 2 >= mark.lane.deliveredMark()) {
      refresh(mark);
      if (mark.lead == 0) {
        ahead.add(mark);
      }
      mark.lead = Math.min(LONGEST_LEAD, Math.max(FIRST_LEAD, mark.lead * 2));
      office.commands.markDelivered(mark.lane, mark.delivered + mark.lead);
      mark.ticket = office.awaitCommit();
    }
    // A move that is repeated after a crash makes a message that no mark covers. A replicated shard
    // delivers no message before its own commit, and need not wait for those of later ones.
    if (mark.queue.movedTicket > 0
        && !office.log.isReplicated()
        && mark.queue.movedTicket > office.log.committed()) {
      return office.awaitCommit();
    }
    if (sequence >= mark.committed) {
      refresh(mark);
    }
    return sequence < mark.committed ? 0 : mark.ticket;
  }

  private void refresh(Mark mark) {
    if (office.log.committed() >= mark.ticket) {
      mark.committed = mark.lane.deliveredMark();
    }
  }

  boolean anyAhead() {
    return !ahead.isEmpty();
  }

  /** Makes marks exact: all of them, or those that have not moved since the last sweep. */
  void sweep(boolean all) {
    ahead.removeIf(
        mark -> {
          if (mark.queue.deleted) {
            return true;
          }
          boolean idle = all || mark.delivered == mark.deliveredAtLastSweep;
          mark.deliveredAtLastSweep = mark.delivered;
          if (idle && mark.delivered < mark.lane.deliveredMark()) {
            office.commands.markDelivered(mark.lane, mark.delivered);
            mark.committed = Math.min(mark.committed, mark.delivered);
          }
          mark.lead = idle ? 0 : mark.lead;
          return idle;
        });
  }
}
