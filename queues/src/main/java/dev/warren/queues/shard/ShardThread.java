package dev.warren.queues.shard;

import dev.warren.queues.journal.ShardSizes;
import dev.warren.queues.request.Mailbox;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.ShardPort;
import dev.warren.storage.JournalOptions;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs an unreplicated shard: one thread steps it, one syncs its journal and one writes
 * checkpoints.
 *
 * <p>Waking a thread takes longer than serving a lone message. So while the shard's thread sleeps,
 * the thread that brings a small request, or the news of a sync, takes the step in its place.
 */
public final class ShardThread implements ShardPort {
  public interface Opener {
    Shard open(JournalOptions options, Runnable wake) throws IOException;
  }

  /** Bounds the delay if the wall clock jumps while the shard sleeps. */
  private static final long MAX_SLEEP_MS = 1_000;

  private static final long LOAD_WINDOW_NS = TimeUnit.SECONDS.toNanos(1);

  /** More than this is a flood, which the shard's thread serves while the sender reads on. */
  private static final int MAX_BRIEF_MESSAGES = 16;

  private static final long MAX_BRIEF_BYTES = 32 << 10;

  public final Shard shard;
  private final ShardEnvironment node;
  private final Consumer<Throwable> onFailure;
  private final Thread thread;
  private final ExecutorService syncs;
  private final ExecutorService checkpoints;
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();

  /** Whoever holds this may step the shard. Only the shard's thread ever waits for it. */
  private final Semaphore turn = new Semaphore(0);

  /** The sender's thread on which a step is about to run. */
  private final AtomicReference<@Nullable Executor> scheduledOn = new AtomicReference<>();

  private final Runnable scheduledStep = this::runScheduledStep;
  private volatile boolean running = true;
  private volatile boolean woken;
  private volatile boolean busy;

  // These are guarded by the turn.
  private long sleepsUntilMs;
  private long workedNs;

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
                segmentBytes, node.disk(), syncs, checkpoints, this::stepHere, onFailure),
            this::wake);
  }

  @Override
  public void send(Mailbox from, List<Request> requests) {
    shard.send(from, requests);
  }

  @Override
  public void send(Mailbox from, List<Request> requests, Executor sendersThread) {
    boolean brief = !woken && isBrief(requests);
    shard.enqueue(from, requests, brief);
    if (brief && scheduledOn.compareAndSet(null, sendersThread)) {
      try {
        sendersThread.execute(scheduledStep);
      } catch (RejectedExecutionException stopping) {
        scheduledOn.set(null);
        wake();
      }
    } else if (!brief || scheduledOn.get() != sendersThread) {
      wake();
    }
  }

  private static boolean isBrief(List<Request> requests) {
    for (int i = 0; i < requests.size(); i++) {
      Request request = requests.get(i);
      boolean brief;
      if (request instanceof Request.Publish publish) {
        brief =
            publish.batch().count() <= MAX_BRIEF_MESSAGES
                && publish.batch().bytes() <= MAX_BRIEF_BYTES;
      } else if (request instanceof Request.Settle settle) {
        brief = settle.messageIds().length <= MAX_BRIEF_MESSAGES;
      } else {
        brief =
            request instanceof Request.Credit
                || request instanceof Request.Get
                || request instanceof Request.Inspect
                || request instanceof Request.Subscribe
                || request instanceof Request.Unsubscribe
                || request instanceof Request.Detach;
      }
      if (!brief) {
        return false;
      }
    }
    return true;
  }

  private void runScheduledStep() {
    scheduledOn.set(null);
    stepHere();
  }

  /** Takes a brief step on the calling thread if the shard is idle, and otherwise wakes it. */
  private void stepHere() {
    if (woken || !turn.tryAcquire()) {
      wake();
      return;
    }
    try {
      long startNs = System.nanoTime();
      long nowMs = node.clock().millis();
      boolean sooner = nowMs >= sleepsUntilMs || shard.stepBriefly(nowMs) < sleepsUntilMs;
      workedNs += System.nanoTime() - startNs;
      turn.release();
      if (sooner) {
        wake();
      }
    } catch (Throwable e) {
      onFailure.accept(e);
    }
  }

  private void wake() {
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
      while (running || shard.hasWork()) {
        woken = false;
        long startNs = System.nanoTime();
        long dueMs = shard.step();
        long nowNs = System.nanoTime();
        workedNs += nowNs - startNs;
        if (nowNs - windowStartNs > LOAD_WINDOW_NS) {
          busy = workedNs > (nowNs - windowStartNs) / 2;
          windowStartNs = nowNs;
          workedNs = 0;
        }
        sleepUntil(dueMs);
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

  private void sleepUntil(long dueMs) {
    long nowMs = node.clock().millis();
    long sleepMs = Math.min(MAX_SLEEP_MS, dueMs - nowMs);
    // Test the flag and not the thread's park permit, which any lock may use up.
    if (sleepMs > 0 && !woken && running) {
      sleepsUntilMs = nowMs + sleepMs;
      turn.release();
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(sleepMs));
      turn.acquireUninterruptibly();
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
