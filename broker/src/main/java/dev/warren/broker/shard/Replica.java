package dev.warren.broker.shard;

import dev.warren.broker.port.Mailbox;
import dev.warren.broker.port.Request;
import dev.warren.broker.topology.Queue;
import dev.warren.storage.JournalOptions;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One node's copy of a replicated shard, on a thread of its own. Any thread may call it.
 *
 * <p>It is the same {@link Shard} as on a single node. As leader it runs ahead of its group's log,
 * so on losing office it goes back to its checkpoint and replays what was committed.
 */
public final class Replica {
  private static final long NOT_LEADING = -1;

  /** Each change of leader replays up to this much, so it is less than on a single node. */
  private static final ShardSizes SIZES =
      new ShardSizes(
          ShardSizes.DEFAULT.segmentBytes(), ShardSizes.DEFAULT.residentEntries(), 96 << 20);

  private static final int TASKS_PER_STEP = 256;

  private interface Task {
    void run(Core core) throws IOException;
  }

  private final ConcurrentLinkedQueue<Task> tasks = new ConcurrentLinkedQueue<>();
  private final String name;
  private final Path directory;
  private final Surroundings node;
  private final ReplicaLog log;
  private final ShardThread<Core> thread;

  public Replica(
      String name, Path directory, Surroundings node, ReplicaLog log, Consumer<Throwable> onFailure)
      throws IOException {
    this.name = name;
    this.directory = directory;
    this.node = node;
    this.log = log;
    this.thread = new ShardThread<>(name, node, onFailure, Core::new);
    thread.start();
  }

  /** Takes the group's next committed entry, and then runs {@code taken}. */
  public void committed(long term, long index, @Nullable ByteBuf entry, Runnable taken) {
    enqueue(
        core -> {
          if (term != core.term) {
            core.resign();
          }
          core.journal.accept(term, index, entry, core.shard);
          taken.run();
        });
  }

  /** This node was elected, and has been given every entry of earlier terms. */
  public void elected(long term) {
    enqueue(
        core ->
            log.whenTopologyReaches(
                core.journal.topologyIndex(), () -> enqueue(same -> same.lead(term))));
  }

  /** This node can no longer lead in this term or an earlier one. */
  public void deposed(long term) {
    enqueue(
        core -> {
          core.lastSpentTerm = Math.max(core.lastSpentTerm, term);
          if (core.term <= term) {
            core.resign();
          }
        });
  }

  /** Requests for any other term than the one that it leads in are dropped. */
  public void send(long term, Mailbox from, List<Request> requests) {
    enqueue(
        core -> {
          if (core.term == term) {
            core.shard.send(from, requests);
          } else {
            requests.forEach(Request::release);
          }
        });
  }

  /** Lets the leader deliver, now that surviving consumers have said what they hold. */
  public void resume(long term) {
    enqueue(
        core -> {
          if (core.term == term) {
            core.shard.ask(Leader::resume);
          }
        });
  }

  public void define(Queue queue) {
    asLeader(leader -> leader.define(queue));
  }

  public void forget(long queueId) {
    asLeader(leader -> leader.forget(queueId));
  }

  private void asLeader(Consumer<Leader> task) {
    enqueue(
        core -> {
          if (core.term != NOT_LEADING) {
            core.shard.ask(task);
          }
        });
  }

  /** Closes the journal, lets {@code replace} put other files in its place, and opens those. */
  public CompletableFuture<Void> replaceFiles(Callable<?> replace) {
    CompletableFuture<Void> done = new CompletableFuture<>();
    enqueue(
        core -> {
          core.resign();
          core.close();
          try {
            replace.call();
          } catch (Exception e) {
            throw new IOException("cannot install a snapshot in " + directory, e);
          }
          core.open();
          done.complete(null);
        });
    return done;
  }

  public Scrubbed scrubbed() {
    return thread.shard.shard.scrubbed();
  }

  public CompletableFuture<Void> stop() {
    return thread.stop();
  }

  private void enqueue(Task task) {
    tasks.add(task);
    thread.wake();
  }

  /** What belongs to the replica's thread. */
  private final class Core implements Agent {
    private final JournalOptions options;
    private final Runnable wake;
    ReplicatedJournal journal;
    volatile Shard shard;
    long term = NOT_LEADING;
    long lastSpentTerm = NOT_LEADING;

    Core(JournalOptions options, Runnable wake) throws IOException {
      this.options = options;
      this.wake = wake;
      open();
    }

    void open() throws IOException {
      journal = new ReplicatedJournal(directory, options, log, node.counters().commits());
      shard = new Shard(name, journal.journal, journal, SIZES, node, wake);
      journal.countErasures(shard::erasures);
    }

    void close() throws IOException {
      // A checkpoint that is being written must not land among the next journal's files.
      CompletableFuture.runAsync(() -> {}, options.checkpointExecutor()).join();
      journal.reportCheckpoint(false);
      shard.abandon();
    }

    void lead(long elected) {
      if (elected == journal.lastTerm() && elected > lastSpentTerm && term == NOT_LEADING) {
        term = elected;
        lastSpentTerm = elected;
        journal.lead(elected);
        shard.lead(node.topology().queues().stream().filter(q -> q.concerns(name)).toList());
        log.leading(elected);
      }
    }

    void resign() throws IOException {
      if (term != NOT_LEADING) {
        log.resigned(term);
        term = NOT_LEADING;
        long last = journal.lastIndex();
        close();
        open();
        log.replay(
            journal.lastIndex() + 1,
            last,
            (entryTerm, index, entry) -> journal.accept(entryTerm, index, entry, shard));
      }
    }

    @Override
    public long step() {
      try {
        for (int done = 0; done < TASKS_PER_STEP && !tasks.isEmpty(); done++) {
          tasks.remove().run(this);
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      journal.reportCheckpoint(false);
      long dueMs = shard.step();
      return tasks.isEmpty() ? dueMs : 0;
    }

    @Override
    public boolean hasWork() {
      return false;
    }

    /** It needs no seal: the group's log has all that came after the checkpoint. */
    @Override
    public void stop() throws IOException {
      shard.abandon();
    }
  }
}
