package dev.warren.broker.topology;

import dev.warren.codec.record.RecordCodec;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.storage.Disk;
import dev.warren.storage.Journal;
import dev.warren.storage.JournalOptions;
import dev.warren.storage.RecordKind;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * The topology's log on a single node. One thread writes the changes, syncs them, and then applies
 * them.
 */
public final class LocalTopologyLog implements TopologyLog, Closeable {
  private static final int SEGMENT_BYTES = 16 << 20;
  private static final long MIN_BYTES_BETWEEN_CHECKPOINTS = 4 << 20;
  private static final long SETTLE_INTERVAL_MS = 100;

  private record Commit(List<Change> changes, CompletableFuture<Void> done) {}

  private final Topology topology;
  private final Journal journal;
  private final Consumer<Throwable> onFailure;
  private final BlockingQueue<Commit> inbox = new LinkedBlockingQueue<>();
  private final Thread thread = new Thread(this::run, "warren-topology");
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private volatile boolean running = true;
  private volatile Consumer<QueueDefinition> beforeAdding = queue -> {};
  private long checkpointBytes;

  private LocalTopologyLog(Topology topology, Journal journal, Consumer<Throwable> onFailure) {
    this.topology = topology;
    this.journal = journal;
    this.onFailure = onFailure;
  }

  /** Recovers the stored changes into an empty topology, and starts taking more. */
  public static LocalTopologyLog open(
      Path directory, Disk disk, Topology topology, Consumer<Throwable> onFailure)
      throws IOException {
    Journal journal =
        Journal.open(
            directory,
            new JournalOptions(
                SEGMENT_BYTES, disk, Runnable::run, Runnable::run, () -> {}, onFailure));
    journal.restore(
        state -> topology.apply(Change.readAll(state)),
        (bytes, start, end, base) ->
            topology.apply(Change.readAll(bytes.slice(start, end - start))));
    journal.encryptAll();
    LocalTopologyLog log = new LocalTopologyLog(topology, journal, onFailure);
    log.thread.start();
    return log;
  }

  /**
   * Sets a hook that creates a queue's shard before the queue is stored, so that a missing shard
   * means data loss.
   */
  public void beforeAdding(Consumer<QueueDefinition> prepare) {
    beforeAdding = prepare;
  }

  @Override
  public CompletableFuture<Void> commit(List<Change> changes) {
    Commit commit = new Commit(changes, new CompletableFuture<>());
    inbox.add(commit);
    return commit.done;
  }

  private void run() {
    try {
      while (running || !inbox.isEmpty()) {
        long waitMs = journal.isQuiescent() ? Long.MAX_VALUE : SETTLE_INTERVAL_MS;
        Commit first = inbox.poll(waitMs, TimeUnit.MILLISECONDS);
        if (first == null) {
          journal.quiesce();
        } else {
          List<Commit> group = new ArrayList<>(List.of(first));
          inbox.drainTo(group);
          commitAll(group);
        }
      }
      checkpoint();
      journal.close();
    } catch (Throwable e) {
      onFailure.accept(e);
    } finally {
      stopped.complete(null);
    }
  }

  private void commitAll(List<Commit> group) throws IOException {
    boolean mustSync = false;
    ByteBuf encoded = Unpooled.buffer();
    for (Commit commit : group) {
      for (Change change : commit.changes) {
        Change.addedQueue(change).forEach(beforeAdding);
        mustSync |= !topology.isTransient(change);
        RecordCodec.write(encoded.clear(), change);
        journal.append(RecordKind.COMMANDS, encoded.readableBytes()).writeBytes(encoded);
      }
    }
    journal.endGroup();
    if (mustSync) {
      journal.syncNow();
    }
    for (Commit commit : group) {
      topology.applyOwn(commit.changes);
      commit.done.complete(null);
    }
    if (journal.bytesSinceCheckpoint() > MIN_BYTES_BETWEEN_CHECKPOINTS + checkpointBytes) {
      checkpoint();
    }
  }

  private void checkpoint() throws IOException {
    ByteBuf state = TopologyDescription.encoded(topology);
    checkpointBytes = state.readableBytes();
    journal.checkpointNow(state);
  }

  @Override
  public void close() {
    running = false;
    inbox.add(new Commit(List.of(), new CompletableFuture<>()));
    stopped.join();
  }
}
