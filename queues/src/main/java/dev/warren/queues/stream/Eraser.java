package dev.warren.queues.stream;

import dev.warren.queues.definition.DeclaredQueue;
import dev.warren.queues.definition.QueueCatalog;
import dev.warren.queues.journal.Commits;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.ShardClient;
import dev.warren.queues.message.DropCounts;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.outbox.Outboxes;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.ShardState;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Erases a key's records from a stream, a part of the index in each step, and then commits the
 * command that makes every replica scrub its files. After a failover the request comes again, and
 * it starts over.
 */
public final class Eraser {
  private static final int RECORDS_PER_STEP = 1 << 16;

  private static final class Task {
    final ShardClient client;
    final Request.Erase request;

    /**
     * True until the outboxes have delivered what they held, which may include records of the key.
     */
    boolean awaitsOutboxes;

    long end;
    long next;
    long removed;

    Task(ShardClient client, Request.Erase request) {
      this.client = client;
      this.request = request;
    }
  }

  private final QueueCatalog catalog;
  private final ShardState state;
  private final Commands commands;
  private final Commits commits;
  private final DropCounts drops;
  private final LiveQueues liveQueues;
  private final Outboxes outboxes;

  private final Deque<Task> tasks = new ArrayDeque<>();

  public Eraser(
      QueueCatalog catalog,
      ShardState state,
      Commands commands,
      Commits commits,
      DropCounts drops,
      LiveQueues liveQueues,
      Outboxes outboxes) {
    this.catalog = catalog;
    this.state = state;
    this.commands = commands;
    this.commits = commits;
    this.drops = drops;
    this.liveQueues = liveQueues;
    this.outboxes = outboxes;
  }

  public void begin(ShardClient client, Request.Erase request) {
    LiveQueue queue = liveQueues.get(request.queueId());
    Entry newest = queue == null ? null : queue.state.stream().newestOf(request.key());
    Task task = new Task(client, request);
    task.end = newest == null ? 0 : newest.sequence() + 1;
    DeclaredQueue known = catalog.queue(request.queueId());
    if (known != null) {
      task.awaitsOutboxes = true;
      outboxes.afterDelivery(known.definition().shards(), known, () -> task.awaitsOutboxes = false);
    }
    tasks.add(task);
  }

  /** Whether it has work that need not wait. */
  public boolean isBusy() {
    return !tasks.isEmpty() && !tasks.getFirst().awaitsOutboxes;
  }

  public void advance() {
    if (isBusy() && removeSome(tasks.getFirst())) {
      Task task = tasks.remove();
      commands.erase(task.request.key());
      drops.add(DropReason.ERASED, task.removed);
      task.client.tell(
          new Event.Erased(task.request.ticket(), task.removed, state.erasures().count()),
          commits.awaitCommit());
    }
  }

  /** Returns whether none is left. */
  private boolean removeSome(Task task) {
    LiveQueue queue = liveQueues.get(task.request.queueId());
    for (int done = 0; queue != null && done < RECORDS_PER_STEP; done++) {
      Entry entry = queue.state.stream().from(task.next);
      if (entry == null || entry.sequence() >= task.end) {
        return true;
      }
      task.next = entry.sequence() + 1;
      if (task.request.key().equals(entry.key())) {
        commands.remove(entry);
        task.removed++;
      }
    }
    return queue == null;
  }
}
