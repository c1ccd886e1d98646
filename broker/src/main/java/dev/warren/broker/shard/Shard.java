package dev.warren.broker.shard;

import dev.warren.broker.port.Mailbox;
import dev.warren.broker.port.Request;
import dev.warren.broker.port.ShardPort;
import dev.warren.broker.queue.Commands;
import dev.warren.broker.queue.Entry;
import dev.warren.broker.queue.QueueState;
import dev.warren.broker.queue.ShardState;
import dev.warren.broker.topology.Queue;
import dev.warren.storage.Journal;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * One journal and its queues. Any thread may hand it work; one thread does that work by calling
 * {@link #step}, which never waits, so a test can be that thread.
 */
public final class Shard implements ShardPort {
  private static final long TICK_MS = 100;

  /** A step ends after this much, so that its commit can overlap with the next step. */
  private static final int TASKS_PER_STEP = 256;

  private static final long BYTES_PER_STEP = 256 << 10;

  private final ConcurrentLinkedQueue<Runnable> inbox = new ConcurrentLinkedQueue<>();
  private final Surroundings node;
  private final Journal journal;
  private final CommitLog log;
  private final Runnable wake;
  private final ShardState state;
  private final DiskRoom room;
  private final Reclaimer reclaimer;
  private final Leader leader;
  private long nextTickMs;
  private long bytesAfterLastStep;
  private boolean tidy;

  /**
   * Recovers a shard, keeping only these queues and only what outlives a restart.
   *
   * @param wake makes the shard's thread step again soon
   */
  public Shard(
      String name,
      Journal journal,
      ShardSizes sizes,
      Surroundings node,
      Collection<Queue> queues,
      Runnable wake) {
    this.node = node;
    this.journal = journal;
    this.log = new LocalCommitLog(journal);
    this.wake = wake;
    this.room = new DiskRoom(node.disk());
    this.state = ShardState.recover(journal, sizes.residentEntries(), room::takeIndexPage);
    this.reclaimer = new Reclaimer(journal, state, room, sizes.replayBytes());

    Commands commands = new Commands(journal, state);
    commands.dropTransient();
    Office office = new Office(name, node, state, commands, log, this::execute);
    this.leader = new Leader(office);
    queues.forEach(leader::define);
    for (QueueState stored : state.queues()) {
      if (stored.id() > 0 && !office.queues.containsKey(stored.id())) {
        commands.deleteQueue(stored.id());
      }
    }
    journal.endGroup();
  }

  @Override
  public void send(Mailbox from, List<Request> requests) {
    execute(() -> leader.handle(from, requests));
  }

  public void define(Queue queue) {
    execute(() -> leader.define(queue));
  }

  public void forget(long queueId) {
    execute(() -> leader.forget(queueId));
  }

  /** The inbox needs no bound of its own: every sender waits for credit or for an answer. */
  private void execute(Runnable task) {
    inbox.add(task);
    wake.run();
  }

  public boolean hasWork() {
    return !inbox.isEmpty();
  }

  /** Does what has arrived as one atomic group, and returns when it must next be called. */
  public long step() {
    long nowMs = node.clock().millis();
    leader.beginStep(nowMs);
    long limit = journal.appendedBytes() + BYTES_PER_STEP;
    for (int done = 0; done < TASKS_PER_STEP && journal.appendedBytes() < limit; done++) {
      Runnable task = inbox.poll();
      if (task == null) {
        break;
      }
      // A deadline counted from before the task was sent would come early.
      leader.beginStep(node.clock().millis());
      task.run();
    }
    boolean awaited = leader.finishDeciding();
    journal.endGroup();
    log.submit(awaited);
    leader.announce();
    long dueMs = Math.min(leader.nextDueMs(), tidyUp(nowMs));
    return hasWork() ? nowMs : dueMs;
  }

  private long tidyUp(long nowMs) {
    state.spill(room::takeIndexPage);
    journal.endGroup();
    tidy &= journal.appendedBytes() == bytesAfterLastStep;
    // The wall clock may have been set back.
    if (!tidy && (nowMs >= nextTickMs || nextTickMs > nowMs + TICK_MS)) {
      nextTickMs = nowMs + TICK_MS;
      journal.settle();
      tidy = !reclaimer.tick(nowMs) && journal.isAtRest();
    }
    bytesAfterLastStep = journal.appendedBytes();
    return tidy ? Entry.NEVER : nextTickMs;
  }

  /** Seals the journal. No checkpoint may be under way. */
  public void stop() throws IOException {
    leader.retire();
    journal.checkpointNow(state.snapshot());
    journal.close();
  }
}
