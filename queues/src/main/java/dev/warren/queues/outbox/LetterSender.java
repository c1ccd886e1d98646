package dev.warren.queues.outbox;

import dev.warren.queues.admission.Admission;
import dev.warren.queues.definition.DeclaredQueue;
import dev.warren.queues.journal.DiskSpace;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.message.Message;
import dev.warren.queues.request.Capacity;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.IfRefused;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.ShardState;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Sends a {@link Letter} to queues: directly to those of this shard, and through an outbox to the
 * others.
 */
public final class LetterSender {
  public interface Refusals {
    /** Returns whether the message has been sent somewhere else instead. */
    boolean redirect(LiveQueue queue, Message message, DropReason reason);
  }

  private final String ownShard;
  private final StepClock clock;
  private final ShardState state;
  private final Commands commands;
  private final DiskSpace disk;
  private final LiveQueues liveQueues;
  private final Admission admission;
  private final Outboxes outboxes;

  public LetterSender(
      String ownShard,
      StepClock clock,
      ShardState state,
      Commands commands,
      DiskSpace disk,
      LiveQueues liveQueues,
      Admission admission,
      Outboxes outboxes) {
    this.ownShard = ownShard;
    this.clock = clock;
    this.state = state;
    this.commands = commands;
    this.disk = disk;
    this.liveQueues = liveQueues;
    this.admission = admission;
    this.outboxes = outboxes;
  }

  /** Returns false if there is no queue, or if one in this shard refused it. */
  public boolean send(
      Letter letter, List<? extends DeclaredQueue> queues, IfRefused ifRefused, Refusals refusals) {
    Map<String, List<DeclaredQueue>> byShard = new LinkedHashMap<>();
    for (DeclaredQueue queue : queues) {
      if (!outboxes.addBehindBacklog(queue, letter, ifRefused)) {
        byShard
            .computeIfAbsent(outboxes.moveBarriers.intakeOf(queue), shard -> new ArrayList<>())
            .add(queue);
      }
    }
    List<DeclaredQueue> local = byShard.remove(ownShard);
    boolean taken = !queues.isEmpty();
    if (local != null) {
      Message message = letter.toMessage(clock.nowMs());
      List<DeclaredQueue> unannounced = new ArrayList<>();
      for (DeclaredQueue queue : local) {
        LiveQueue live = liveQueues.get(queue.id());
        if (live == null) {
          unannounced.add(queue);
        } else {
          taken &= offer(live, message, ifRefused, refusals);
        }
      }
      if (!unannounced.isEmpty()) {
        // A queue that was just declared is still in this shard's inbox. The outbox makes the
        // letter wait for it.
        byShard.put(ownShard, unannounced);
      }
    }
    byShard.forEach(
        (shard, remote) ->
            outboxes.add(
                shard, letter, remote.stream().map(DeclaredQueue::id).toList(), ifRefused));
    return taken;
  }

  /**
   * Copies a message for an operator's job. Returns why it could not, or null.
   *
   * @param capacity what is left of the job's reservation in each of these queues
   */
  public Event.@Nullable Obstacle copy(
      Entry entry, List<DeclaredQueue> queues, Capacity capacity, UnaryOperator<Letter> change) {
    MoveBarriers moveBarriers = outboxes.moveBarriers;
    if (queues.stream().anyMatch(queue -> queue.isTooSmallFor(entry.bodySize()))) {
      return Event.Obstacle.TOO_LARGE;
    } else if (!capacity.fits(entry.bodySize())) {
      return Event.Obstacle.FULL;
    } else if (!queues.stream()
            .allMatch(
                queue ->
                    moveBarriers.isOpen(queue) && outboxes.hasRoom(moveBarriers.intakeOf(queue)))
        || !disk.take(entry.storedSize())) {
      return Event.Obstacle.BUSY;
    }
    Message message = state.message(entry);
    Letter letter = change.apply(Letter.of(message));
    commands.passingOn(entry);
    send(letter, queues, IfRefused.ADMIT, (queue, refused, reason) -> false);
    message.releaseLargeBody();
    return null;
  }

  /** Runs once all that has been sent towards these queues has arrived. */
  public void afterArrival(List<DeclaredQueue> queues, Runnable task) {
    outboxes.afterArrival(queues, task);
  }

  private boolean offer(LiveQueue queue, Message message, IfRefused ifRefused, Refusals refusals) {
    DropReason refusal = ifRefused == IfRefused.ADMIT ? null : admission.refusal(queue, message);
    if (refusal != null) {
      return refusals.redirect(queue, message, refusal);
    }
    admission.enqueue(queue, message);
    queue.movedTicket = commands.ticket();
    return true;
  }
}
