package dev.warren.cluster.raft;

import dev.warren.storage.JournalOptions;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * The threads that sync a replica's journal and write its checkpoints. They are reused when the
 * journal is reopened.
 */
final class JournalThreads {
  /** Runs one open journal's tasks, and drops them once that journal is closed. */
  private static final class Gate implements Executor {
    private final Executor thread;
    private boolean closed;

    Gate(Executor thread) {
      this.thread = thread;
    }

    @Override
    public void execute(Runnable task) {
      thread.execute(() -> runIfOpen(task));
    }

    private synchronized void runIfOpen(Runnable task) {
      if (!closed) {
        task.run();
      }
    }

    synchronized void close() {
      closed = true;
    }
  }

  private final Group group;
  private final Runnable onSynced;
  private final Consumer<Throwable> onFailure;
  private final Executor syncs;
  private final Executor checkpoints;
  private List<Gate> gates = List.of();

  JournalThreads(Group group, Runnable onSynced, Consumer<Throwable> onFailure) {
    this.group = group;
    this.onSynced = onSynced;
    this.onFailure = onFailure;
    syncs = group.platform().newWorker("sync-" + group.name());
    checkpoints = group.platform().newWorker("checkpoint-" + group.name());
  }

  JournalOptions forNewJournal() {
    gates = List.of(new Gate(syncs), new Gate(checkpoints));
    return new JournalOptions(
        group.segmentBytes(),
        group.files().disk(),
        gates.get(0),
        gates.get(1),
        onSynced,
        onFailure);
  }

  /**
   * Waits for running tasks and drops the rest, so that no checkpoint lands among the next
   * journal's files.
   */
  void retire() {
    gates.forEach(Gate::close);
  }
}
