package dev.warren.broker.shard;

import dev.warren.broker.message.DropReason;
import dev.warren.broker.message.Message;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.IfRefused;
import dev.warren.broker.port.Room;
import dev.warren.broker.queue.Entry;
import dev.warren.broker.topology.Queue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Puts a letter into queues: directly in this shard, and through an outbox in any other. */
final class Relay {
  interface Refusals {
    /** Returns whether the message has been sent somewhere else instead. */
    boolean redirect(LiveQueue queue, Message message, DropReason reason);
  }

  private final Office office;
  private final Admission admission;
  private final Outboxes outboxes;
  private final Refusals refusals;

  /** One that sends a refused message nowhere else. */
  Relay(Office office, Admission admission, Outboxes outboxes) {
    this(office, admission, outboxes, (queue, message, reason) -> false);
  }

  Relay(Office office, Admission admission, Outboxes outboxes, Refusals refusals) {
    this.office = office;
    this.admission = admission;
    this.outboxes = outboxes;
    this.refusals = refusals;
  }

  /** Returns false if there is no queue, or if one in this shard refused it. */
  boolean send(Letter letter, List<Queue> queues, IfRefused ifRefused) {

    Map<String, List<Queue>> byShard = new LinkedHashMap<>();
    for (Queue queue : queues) {
      if (!outboxes.addBehindBacklog(queue, letter, ifRefused)) {
        byShard
            .computeIfAbsent(outboxes.changeovers.intakeOf(queue), shard -> new ArrayList<>())
            .add(queue);
      }
    }
    List<Queue> local = byShard.remove(office.shard);
    boolean taken = !queues.isEmpty();
    if (local != null) {
      Message message = letter.toMessage(office.nowMs);
      List<Queue> unannounced = new ArrayList<>();
      for (Queue queue : local) {
        LiveQueue live = office.queues.get(queue.id());
        if (live == null) {
          unannounced.add(queue);
        } else {
          taken &= offer(live, message, ifRefused);
        }
      }
      if (!unannounced.isEmpty()) {
        // News of a queue that was just declared is still in this shard's inbox, and must go first.
        byShard.put(office.shard, unannounced);
      }
    }
    byShard.forEach(
        (shard, remote) ->
            outboxes.add(shard, letter, remote.stream().map(Queue::id).toList(), ifRefused));
    return taken;
  }

  /**
   * Copies a message for a job, and returns why it could not.
   *
   * @param room what is left of the job's reservation in each of these queues
   */
  Event.@Nullable Obstacle copy(
      Entry entry, List<Queue> queues, Room room, UnaryOperator<Letter> change) {
    Changeovers changeovers = outboxes.changeovers;
    if (queues.stream().anyMatch(queue -> queue.isTooSmallFor(entry.bodySize()))) {
      return Event.Obstacle.TOO_LARGE;
    } else if (!room.fits(entry.bodySize())) {
      return Event.Obstacle.FULL;
    } else if (!queues.stream()
            .allMatch(
                queue -> changeovers.isOpen(queue) && outboxes.hasRoom(changeovers.intakeOf(queue)))
        || !office.room.take(entry.storedSize())) {
      return Event.Obstacle.BUSY;
    }
    Message message = office.state.message(entry);
    send(change.apply(Letter.of(message)), queues, IfRefused.ADMIT);
    message.releaseLargeBody();
    return null;
  }

  /** Runs once all that has been sent towards these queues has arrived. */
  void afterArrival(List<Queue> queues, Runnable task) {
    outboxes.afterArrival(queues, task);
  }

  private boolean offer(LiveQueue queue, Message message, IfRefused ifRefused) {
    DropReason refusal = ifRefused == IfRefused.ADMIT ? null : admission.refusal(queue, message);
    if (refusal != null) {
      return refusals.redirect(queue, message, refusal);
    }
    admission.enqueue(queue, message);
    queue.movedTicket = office.commands.ticket();
    return true;
  }
}
