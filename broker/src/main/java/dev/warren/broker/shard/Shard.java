package dev.warren.broker.shard;

import dev.warren.broker.port.Mailbox;
import dev.warren.broker.port.Request;
import dev.warren.broker.port.ShardPort;
import dev.warren.broker.queue.Commands;
import dev.warren.broker.queue.Entry;
import dev.warren.broker.queue.ShardState;
import dev.warren.broker.topology.Queue;
import dev.warren.storage.Journal;
import dev.warren.storage.RecordKind;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One journal and its queues. Any thread may hand it work; one thread does that work by calling
 * {@link #step}, which never waits, so a test can be that thread.
 */
public final class Shard implements ShardPort, Agent {
  private static final long TICK_MS = 100;

  /** A step ends after this much, so that its commit can overlap with the next step. */
  private static final int TASKS_PER_STEP = 256;

  private static final long BYTES_PER_STEP = 256 << 10;
  private static final long BYTES_PER_REPLICATED_STEP = 1 << 20;

  private final ConcurrentLinkedQueue<Consumer<Leader>> inbox = new ConcurrentLinkedQueue<>();
  private final String name;
  private final Surroundings node;
  private final Journal journal;
  private final CommitLog log;
  private final Runnable wake;
  private final ShardState state;
  private final DiskRoom room;
  private final Reclaimer reclaimer;
  private final Scrubber scrubber;
  private @Nullable Leader leader;
  private long nextTickMs;
  private long bytesAfterLastStep;
  private boolean tidy;

  /** Whether the last step left work undone, which must not wait while the log gathers. */
  private boolean behind;

  /**
   * Recovers a shard that commits on this node, keeping only these queues and only what outlives a
   * restart.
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
    this(name, journal, new LocalCommitLog(journal), sizes, node, wake);
    new Commands(journal, state).dropTransient();
    lead(queues).resume();
    journal.endGroup();
  }

  /** Recovers a shard that follows until it is told to {@link #lead}. */
  Shard(
      String name,
      Journal journal,
      CommitLog log,
      ShardSizes sizes,
      Surroundings node,
      Runnable wake) {
    this.name = name;
    this.node = node;
    this.journal = journal;
    this.log = log;
    this.wake = wake;
    this.room = new DiskRoom(node.disk());
    this.state = ShardState.recover(journal, sizes.residentEntries(), room::takeIndexPage);
    this.reclaimer = new Reclaimer(journal, log, state, room, sizes.replayBytes());
    this.scrubber = new Scrubber(name, journal, log, state, room);
  }

  long erasures() {
    return state.erasures().count();
  }

  /** Any thread may ask. */
  Scrubbed scrubbed() {
    return scrubber.report();
  }

  /** The new leader delivers and expires nothing until it is resumed. */
  Leader lead(Collection<Queue> queues) {
    Commands commands = new Commands(journal, state);
    Office office = new Office(name, node, state, commands, log, task -> ask(same -> task.run()));
    leader = new Leader(office, queues);
    return leader;
  }

  /** Takes one group of commands that another node's leader has decided. */
  void follow(List<ByteBuf> records) {
    for (ByteBuf commands : records) {
      ByteBuf out = journal.append(RecordKind.COMMANDS, commands.readableBytes());
      int start = out.writerIndex();
      state.apply(out.writeBytes(commands), start, out.writerIndex(), journal.appendBase());
    }
    state.spill(room::takeIndexPage);
  }

  @Override
  public void send(Mailbox from, List<Request> requests) {
    ask(new Envelope(from, requests));
  }

  public void define(Queue queue) {
    ask(current -> current.define(queue));
  }

  public void forget(long queueId) {
    ask(current -> current.forget(queueId));
  }

  /** The inbox needs no bound of its own: every sender waits for credit or for an answer. */
  void ask(Consumer<Leader> task) {
    inbox.add(task);
    wake.run();
  }

  @Override
  public boolean hasWork() {
    return !inbox.isEmpty();
  }

  /** Does what has arrived as one atomic group. */
  @Override
  public long step() {
    long nowMs = node.clock().millis();
    if (leader == null) {
      return tidyUp(nowMs);
    } else if (log.isCongested() || (log.isGathering() && !behind)) {
      leader.announce();
      return Entry.NEVER;
    }
    leader.beginStep(nowMs);
    boolean emptied = takeTasks(leader);
    boolean awaited = leader.finishDeciding();
    journal.endGroup();
    log.submit(awaited);
    leader.announce();
    long dueMs = Math.min(leader.nextDueMs(), tidyUp(nowMs));
    behind = !emptied || dueMs <= nowMs || leader.isSendingOn();
    return hasWork() ? nowMs : dueMs;
  }

  /** Returns whether it took all that had arrived. */
  private boolean takeTasks(Leader current) {
    long limit =
        journal.appendedBytes() + (log.isReplicated() ? BYTES_PER_REPLICATED_STEP : BYTES_PER_STEP);
    for (int done = 0; done < TASKS_PER_STEP && journal.appendedBytes() < limit; done++) {
      Consumer<Leader> task = inbox.poll();
      if (task == null) {
        return true;
      }
      // A deadline counted from before the task was sent would come early.
      current.beginStep(node.clock().millis());
      task.accept(current);
    }
    return false;
  }

  private long tidyUp(long nowMs) {
    state.spill(room::takeIndexPage);
    journal.endGroup();
    boolean scrubbing = scrubber.step();
    tidy &= !scrubbing && journal.appendedBytes() == bytesAfterLastStep;
    // The wall clock may have been set back.
    if (!tidy && (nowMs >= nextTickMs || nextTickMs > nowMs + TICK_MS)) {
      nextTickMs = nowMs + TICK_MS;
      if (!log.isReplicated()) {
        journal.settle();
      }
      tidy = !reclaimer.tick(nowMs) && !scrubbing && (log.isReplicated() || journal.isAtRest());
    }
    bytesAfterLastStep = journal.appendedBytes();
    return tidy ? Entry.NEVER : nextTickMs;
  }

  /** Seals the journal. No checkpoint may be under way. */
  @Override
  public void stop() throws IOException {
    if (leader != null) {
      leader.retire();
    }
    journal.checkpointNow(state.snapshot());
    journal.close();
  }

  /** Gives up the buffers of all that it was asked and had not answered, and closes the journal. */
  void abandon() throws IOException {
    if (leader != null) {
      leader.abandon();
      for (Consumer<Leader> task = inbox.poll(); task != null; task = inbox.poll()) {
        if (task instanceof Envelope envelope) {
          envelope.requests.forEach(Request::release);
        }
      }
    }
    journal.close();
  }

  private record Envelope(Mailbox from, List<Request> requests) implements Consumer<Leader> {
    @Override
    public void accept(Leader leader) {
      leader.handle(from, requests);
    }
  }
}
