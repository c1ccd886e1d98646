package dev.warren.storage;

import java.io.IOException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * A journal's segment size, disk, threads and callbacks.
 *
 * @param segmentBytes the size at which it starts a new segment; a power of two
 * @param syncExecutor runs group syncs, one at a time
 * @param checkpointExecutor writes checkpoints and deletes segments, one task at a time
 * @param onSynced called on one of those executors when more records are durable
 * @param onFailure called there when a write or sync failed; the node must stop
 */
public record JournalOptions(
    int segmentBytes,
    Disk disk,
    Executor syncExecutor,
    Executor checkpointExecutor,
    Runnable onSynced,
    Consumer<Throwable> onFailure) {
  /** Nothing runs in the background, so every failure is thrown. */
  public static JournalOptions inline(int segmentBytes, Disk disk) {
    return new JournalOptions(
        segmentBytes, disk, Runnable::run, Runnable::run, () -> {}, failure -> {});
  }

  interface Work {
    void run() throws IOException;
  }

  /** Runs this on the checkpoint executor, and reports its failure. */
  void inBackground(Work work) {
    checkpointExecutor.execute(
        () -> {
          try {
            work.run();
          } catch (IOException | RuntimeException e) {
            onFailure.accept(e);
          }
        });
  }
}
