package dev.warren.queues.shard;

import dev.warren.queues.journal.ShardSizes;
import dev.warren.storage.JournalOptions;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Runs a shard: one thread to step it, one to sync its journal and one to write checkpoints. */
public final class ShardThread {
  public interface Opener {
    Shard open(JournalOptions options, Runnable wake) throws IOException;
  }

  /** Bounds the delay if the wall clock jumps while the shard sleeps. */
  private static final long MAX_SLEEP_MS = 1_000;

  private static final long LOAD_WINDOW_NS = TimeUnit.SECONDS.toNanos(1);

  public final Shard shard;

  private final ShardEnvironment node;
  private final Consumer<Throwable> onFailure;
  private final Thread thread;
  private final ExecutorService syncs;
  private final ExecutorService checkpoints;
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private volatile boolean running = true;
  private volatile boolean woken;
  private volatile boolean busy;

  public ShardThread(
      String name, ShardEnvironment node, Consumer<Throwable> onFailure, Opener opener)
      throws IOException {
    this.node = node;
    this.onFailure = onFailure;
    this.thread = new Thread(this::run, "warren-shard-" + name);
    this.syncs = Executors.newSingleThreadExecutor(r -> new Thread(r, "warren-sync-" + name));
    this.checkpoints =
        Executors.newSingleThreadExecutor(r -> new Thread(r, "warren-checkpoint-" + name));
    int segmentBytes = ShardSizes.DEFAULT.segmentBytes();
    this.shard =
        opener.open(
            new JournalOptions(
                segmentBytes, node.disk(), syncs, checkpoints, this::wake, onFailure),
            this::wake);
  }

  void wake() {
    woken = true;
    LockSupport.unpark(thread);
  }

  public void start() {
    thread.start();
  }

  /** Whether it worked for more than half of the last second. */
  public boolean isBusy() {
    return busy;
  }

  private void run() {
    try {
      long windowStartNs = System.nanoTime();
      long sleptNs = 0;
      while (running || shard.hasWork()) {
        woken = false;
        long sleepMs = Math.min(MAX_SLEEP_MS, shard.step() - node.clock().millis());
        long nowNs = System.nanoTime();
        if (nowNs - windowStartNs > LOAD_WINDOW_NS) {
          busy = sleptNs < (nowNs - windowStartNs) / 2;
          windowStartNs = nowNs;
          sleptNs = 0;
        }
        // Test the flag and not the thread's park permit, which any lock may use up.
        if (sleepMs > 0 && !woken && running) {
          LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(sleepMs));
          sleptNs += System.nanoTime() - nowNs;
        }
      }
      finish(checkpoints);
      finish(syncs);
      shard.stop();
    } catch (Throwable e) {
      onFailure.accept(e);
    } finally {
      stopped.complete(null);
    }
  }

  private static void finish(ExecutorService executor) throws InterruptedException {
    executor.shutdown();
    executor.awaitTermination(Long.MAX_VALUE, TimeUnit.SECONDS);
  }

  public CompletableFuture<Void> stop() {
    running = false;
    wake();
    return stopped;
  }
}
