package dev.warren.broker.shard;

import dev.warren.broker.message.DropReason;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.Request;
import dev.warren.broker.queue.Entry;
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
    final long end;
    long next;
    long removed;

    Task(Peer peer, Request.Erase request, long end) {
      this.peer = peer;
      this.request = request;
      this.end = end;
    }
  }

  private final Office office;
  private final Deque<Task> tasks = new ArrayDeque<>();

  Eraser(Office office) {
    this.office = office;
  }

  void begin(Peer peer, Request.Erase request) {
    LiveQueue queue = office.queues.get(request.queueId());
    Entry newest = queue == null ? null : queue.state.stream().newestOf(request.key());
    tasks.add(new Task(peer, request, newest == null ? 0 : newest.sequence() + 1));
  }

  boolean isBusy() {
    return !tasks.isEmpty();
  }

  void advance() {
    Task task = tasks.peek();
    if (task != null && removeSome(task)) {
      tasks.remove();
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
