package dev.warren.queues.intake;

import dev.warren.queues.admission.Admission;
import dev.warren.queues.deadletter.DeadLetters;
import dev.warren.queues.deadletter.Parking;
import dev.warren.queues.delivery.Dispatcher;
import dev.warren.queues.delivery.PreparedSettlements;
import dev.warren.queues.lifecycle.QueueLifecycle;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.message.DropCounts;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.message.Message;
import dev.warren.queues.move.MoveArrivals;
import dev.warren.queues.request.IfRefused;
import dev.warren.queues.request.PublishBatch;
import dev.warren.queues.state.Commands;
import org.jspecify.annotations.Nullable;

/** Puts one arriving message into one queue of this shard, or deals with its refusal. */
public final class Enqueuer {
  private final Commands commands;
  private final DropCounts drops;
  private final Admission admission;
  private final Parking parking;
  private final DeadLetters deadLetters;
  private final Dispatcher dispatcher;
  private final PreparedSettlements prepared;
  private final MoveArrivals arrivals;
  private final QueueLifecycle lifecycle;

  public Enqueuer(
      Commands commands,
      DropCounts drops,
      Admission admission,
      Parking parking,
      DeadLetters deadLetters,
      Dispatcher dispatcher,
      PreparedSettlements prepared,
      MoveArrivals arrivals,
      QueueLifecycle lifecycle) {
    this.commands = commands;
    this.drops = drops;
    this.admission = admission;
    this.parking = parking;
    this.deadLetters = deadLetters;
    this.dispatcher = dispatcher;
    this.prepared = prepared;
    this.arrivals = arrivals;
    this.lifecycle = lifecycle;
  }

  /** Returns false if the queue exists and did not take the message. */
  boolean offer(long queueId, Message message, IfRefused ifRefused, boolean moved) {
    LiveQueue queue = lifecycle.find(queueId);
    if (queue == null) {
      drops.add(DropReason.QUEUE_DELETED, 1);
      return true;
    } else if (message.hasOtherNotesThanAStamp()
        && (arrivals.arrive(queue, message) || prepared.arrive(queue, message))) {
      return true;
    }
    DropReason refusal = ifRefused == IfRefused.ADMIT ? null : refusal(queue, message);
    if (refusal == null) {
      enqueue(queue, message, moved);
    } else {
      deadLetters.refused(queue, message, refusal, ifRefused == IfRefused.PARK);
    }
    return refusal == null;
  }

  /**
   * Parks the message if it was sent here only for that, and returns whether it was. One for no
   * queue at all only enters the trail.
   */
  boolean parks(Message message, PublishBatch.Reader route) {
    boolean parks = route.isForParking();
    if (parks) {
      parking.stage(message);
    } else if (route.queueCount() == 0) {
      commands.trail().unrouted(message);
    }
    return parks;
  }

  @Nullable DropReason refusal(LiveQueue queue, Message message) {
    DropReason refusal = admission.refusal(queue, message);
    // What consumers can take right now does not count against the limit.
    for (boolean more = true; refusal == DropReason.MAXLEN && more; ) {
      more = dispatcher.serve(queue);
      refusal = admission.refusal(queue, message);
    }
    return refusal;
  }

  void enqueue(LiveQueue queue, Message message, boolean moved) {
    admission.enqueue(queue, message);
    if (moved) {
      queue.movedTicket = commands.ticket();
    }
  }
}
