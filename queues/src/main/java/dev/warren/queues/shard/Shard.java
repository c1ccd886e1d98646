package dev.warren.queues.shard;

import dev.warren.queues.definition.DeclaredQueue;
import dev.warren.queues.journal.CommitLog;
import dev.warren.queues.journal.DiskSpace;
import dev.warren.queues.journal.LocalCommitLog;
import dev.warren.queues.journal.Reclaimer;
import dev.warren.queues.journal.ScrubProgress;
import dev.warren.queues.journal.Scrubber;
import dev.warren.queues.journal.ShardSizes;
import dev.warren.queues.request.Mailbox;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.ShardPort;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.ShardState;
import dev.warren.storage.Journal;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A set of queues that share one journal and one thread. Any thread may send it requests. One
 * thread at a time serves them by calling {@link #step}, which never blocks, so a test can be that
 * thread.
 */
public final class Shard implements ShardPort {
  private static final long TICK_MS = 100;

  /** A step ends after this much, so that its commit can overlap with the next step. */
  private static final int TASKS_PER_STEP = 256;

  private static final long BYTES_PER_STEP = 256 << 10;

  private static final long BRIEF_STEP_ROOM_BYTES = 1 << 20;

  private final ConcurrentLinkedQueue<Consumer<Leader>> inbox = new ConcurrentLinkedQueue<>();
  private final AtomicReference<@Nullable ShardPause> pause = new AtomicReference<>();
  private final String name;
  private final ShardEnvironment node;
  private final Journal journal;
  private final CommitLog log;
  private final Runnable wake;
  private final ShardState state;
  private final DiskSpace disk;
  private final Reclaimer reclaimer;
  private final Scrubber scrubber;
  private @Nullable Leader leader;
  private @Nullable Commands commands;
  private long nextTickMs;
  private long bytesAfterLastStep;
  private boolean maintained;

  /** Whether an erasure or the encryption of old segments is under way. */
  private boolean rewriting;

  /**
   * Recovers an unreplicated shard and starts to lead it. It keeps only these queues, and only what
   * survives a restart.
   *
   * @param wake makes the shard's thread step again soon
   */
  public Shard(
      String name,
      Journal journal,
      ShardSizes sizes,
      ShardEnvironment node,
      Collection<? extends DeclaredQueue> queues,
      Runnable wake) {
    this(name, journal, new LocalCommitLog(journal), sizes, node, wake);
    new Commands(journal, state).dropTransient();
    lead(queues);
    Objects.requireNonNull(leader).resume();
    journal.endGroup();
  }

  /** Recovers a shard that follows until it is told to {@link #lead}. */
  public Shard(
      String name,
      Journal journal,
      CommitLog log,
      ShardSizes sizes,
      ShardEnvironment node,
      Runnable wake) {
    this.name = name;
    this.node = node;
    this.journal = journal;
    this.log = log;
    this.wake = wake;
    this.disk = new DiskSpace(node.disk());
    this.state = ShardState.recover(journal, sizes.residentEntries(), disk::takeIndexPage);
    this.reclaimer = new Reclaimer(journal, log, state, disk, sizes.replayBytes());
    this.scrubber = new Scrubber(name, journal, log, state, disk);
  }

  /** Any thread may call this. */
  public ScrubProgress scrubbed() {
    return scrubber.report();
  }

  /** Makes this node the leader. It delivers and expires nothing until {@link #resume}. */
  public void lead(Collection<? extends DeclaredQueue> queues) {
    commands = new Commands(journal, state);
    leader =
        new Leader(
            new LeaderParts(name, node, state, commands, log, task -> submit(same -> task.run())),
            queues);
  }

  /** Lets the leader deliver, now that surviving consumers have said what they hold. */
  public void resume() {
    submit(Leader::resume);
  }

  /** The journal sequence of the last record in which this leader has stored a message. */
  public long lastStore() {
    return commands == null ? 0 : commands.lastStore();
  }

  /** Applies committed commands that already lie in this shard's journal. */
  public void follow(ByteBuf bytes, int start, int end, long base) {
    state.apply(bytes, start, end, base);
    state.spill(disk::takeIndexPage);
    maintained = false;
  }

  @Override
  public void send(Mailbox from, List<Request> requests) {
    submit(new RequestBatch(from, requests, false));
  }

  /**
   * As {@link #send(Mailbox, List)}, for a caller that sees to the next step itself.
   *
   * @param brief whether {@link #stepBriefly} may serve them
   */
  void enqueue(Mailbox from, List<Request> requests, boolean brief) {
    inbox.add(new RequestBatch(from, requests, brief));
  }

  public void define(DeclaredQueue queue) {
    submit(current -> current.define(queue));
  }

  public void forget(long queueId) {
    submit(current -> current.forget(queueId));
  }

  /**
   * Queues a task for the leader. The inbox needs no bound, since every sender waits for credit or
   * an answer.
   */
  void submit(Consumer<Leader> task) {
    inbox.add(task);
    wake.run();
  }

  ShardPause pause() {
    ShardPause wanted = new ShardPause(name);
    if (!pause.compareAndSet(null, wanted)) {
      wanted.fail("is busy with another backup");
    }
    wake.run();
    return wanted;
  }

  private boolean isPaused(long nowMs) {
    ShardPause current = pause.get();
    if (current == null) {
      return false;
    }
    long ticket = Objects.requireNonNull(commands).ticket();
    boolean lasts =
        current.lasts(
            nowMs,
            () -> journal.image(state.snapshot()),
            () -> log.committed() >= ticket && log.holdsLease());
    if (!lasts) {
      pause.set(null);
    }
    return lasts;
  }

  boolean hasWork() {
    return !inbox.isEmpty();
  }

  /**
   * Serves what has arrived as one atomic group of commands, and returns when it must next be
   * called.
   */
  public long step() {
    long nowMs = node.clock().millis();
    if (leader == null) {
      return maintain(nowMs);
    }
    boolean paused = isPaused(nowMs);
    if (paused || log.isCongested()) {
      log.submit(true);
      leader.sendCommitted();
      return paused ? nowMs + 1 : Entry.NEVER;
    }
    // Maintenance writes records of its own, which must not come between those of a group.
    long maintenanceMs = serve(leader, nowMs, false) ? maintain(nowMs) : Entry.NEVER;
    return hasWork() ? nowMs : Math.min(leader.nextDueMs(), maintenanceMs);
  }

  /**
   * As {@link #step}, for a thread that has other duties. It leaves all that may take long to the
   * next full step: maintenance, other requests than brief ones, large bodies and a new segment.
   */
  long stepBriefly(long nowMs) {
    if (pause.get() != null
        || state.hasLargeBodies()
        || journal.roomInSegment() < BRIEF_STEP_ROOM_BYTES) {
      return nowMs;
    }
    Leader current = Objects.requireNonNull(leader);
    serve(current, nowMs, true);
    maintained &= journal.appendedBytes() == bytesAfterLastStep;
    return hasWork() || rewriting
        ? nowMs
        : Math.min(current.nextDueMs(), maintained ? Entry.NEVER : nextTickMs);
  }

  /** Returns whether the group of commands has ended. */
  private boolean serve(Leader current, long nowMs, boolean briefly) {
    current.beginStep(nowMs);
    takeTasks(current, briefly);
    boolean awaited = current.finishDeciding();
    if (log.isReplicated()) {
      // Replication takes a while, and deliveries that need no commit should not wait for it.
      current.sendCommitted();
    }
    boolean ended = log.submit(awaited);
    current.sendCommitted();
    state.releaseRemovedBodies();
    return ended;
  }

  private void takeTasks(Leader current, boolean briefly) {
    long limit = journal.appendedBytes() + BYTES_PER_STEP;
    for (int done = 0; done < TASKS_PER_STEP && journal.appendedBytes() < limit; done++) {
      Consumer<Leader> task = inbox.peek();
      if (task == null || (briefly && !(task instanceof RequestBatch batch && batch.brief))) {
        return;
      }
      inbox.remove();
      // Read the clock again, or a deadline could be counted from before the task was sent.
      current.beginStep(node.clock().millis());
      task.accept(current);
    }
  }

  private long maintain(long nowMs) {
    state.spill(disk::takeIndexPage);
    journal.endGroup();
    boolean encrypting = journal.encryptMore();
    rewriting = scrubber.step() || encrypting;
    maintained =
        maintained
            && !rewriting
            && journal.appendedBytes() == bytesAfterLastStep
            // A replicated log gives segments up when other nodes have caught up.
            && (!log.isReplicated() || journal.segments().deadBytes() == 0);
    // The wall clock may have been set back.
    if (!maintained && (nowMs >= nextTickMs || nextTickMs > nowMs + TICK_MS)) {
      nextTickMs = nowMs + TICK_MS;
      journal.quiesce();
      maintained = !reclaimer.tick(nowMs) && !rewriting && journal.isQuiescent();
    }
    bytesAfterLastStep = journal.appendedBytes();
    return maintained ? Entry.NEVER : nextTickMs;
  }

  /** Writes a last checkpoint and closes the journal. No other checkpoint may be under way. */
  public void stop() throws IOException {
    if (leader != null) {
      leader.prepareToStop();
    }
    journal.checkpointNow(state.snapshot());
    journal.close();
    state.releaseAllBodies();
  }

  /** Releases the buffers of its messages, and of all requests that it has not answered. */
  public void abandon() {
    Optional.ofNullable(pause.get()).ifPresent(current -> current.fail("has lost its leader"));
    if (leader != null) {
      leader.abandon();
      for (Consumer<Leader> task = inbox.poll(); task != null; task = inbox.poll()) {
        if (task instanceof RequestBatch batch) {
          batch.requests.forEach(Request::release);
        }
      }
    }
    state.releaseAllBodies();
  }

  private record RequestBatch(Mailbox from, List<Request> requests, boolean brief)
      implements Consumer<Leader> {
    @Override
    public void accept(Leader leader) {
      leader.handle(from, requests);
    }
  }
}
