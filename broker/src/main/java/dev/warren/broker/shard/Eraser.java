package dev.warren.broker.shard;

import dev.warren.broker.message.DropReason;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.Request;
import dev.warren.broker.queue.Entry;
import dev.warren.broker.topology.Queue;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Removes a key's records from a stream, a part of its index in each step, and then tells every
 * replica's {@link Scrubber}. A new leader is asked again, and starts over.
 */
final class Eraser {
  private static final int RECORDS_PER_STEP = 1 << 16;

  private static final class Task {
    final Peer peer;
    final Request.Erase request;

    /** Until the outboxes have delivered what they held, which may have records of the key. */
    boolean awaitsOutboxes;

    long end;
    long next;
    long removed;

    Task(Peer peer, Request.Erase request) {
      this.peer = peer;
      this.request = request;
    }
  }

  private final Office office;
  private final Outboxes outboxes;
  private final Deque<Task> tasks = new ArrayDeque<>();

  Eraser(Office office, Outboxes outboxes) {
    this.outboxes = outboxes;
    this.office = office;
  }

  void begin(Peer peer, Request.Erase request) {
    LiveQueue queue = office.queues.get(request.queueId());
    Entry newest = queue == null ? null : queue.state.stream().newestOf(request.key());
    Task task = new Task(peer, request);
    task.end = newest == null ? 0 : newest.sequence() + 1;
    Queue known = office.node.topology().queue(request.queueId());
    if (known != null) {
      task.awaitsOutboxes = true;
      outboxes.afterDelivery(known.definition().shards(), known, () -> task.awaitsOutboxes = false);
    }
    tasks.add(task);
  }

  /** Whether it has work that need not wait. */
  boolean isBusy() {
    return !tasks.isEmpty() && !tasks.getFirst().awaitsOutboxes;
  }

  void advance() {
    if (isBusy() && removeSome(tasks.getFirst())) {
      Task task = tasks.remove();
      office.commands.erase(task.request.key());
      office.node.drops().add(DropReason.ERASED, task.removed);
      task.peer.tell(
          new Event.Erased(task.request.ticket(), task.removed, office.state.erasures().count()),
          office.awaitCommit());
    }
  }

  /** Returns whether none is left. */
  private boolean removeSome(Task task) {
    LiveQueue queue = office.queues.get(task.request.queueId());
    for (int done = 0; queue != null && done < RECORDS_PER_STEP; done++) {
      Entry entry = queue.state.stream().from(task.next);
      if (entry == null || entry.sequence() >= task.end) {
        return true;
      }
      task.next = entry.sequence() + 1;
      if (task.request.key().equals(entry.key())) {
        office.commands.remove(entry);
        task.removed++;
      }
    }
    return queue == null;
  }
}
