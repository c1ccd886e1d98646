package dev.warren.cluster;

import dev.warren.cluster.net.Loop;
import java.io.InterruptedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Polls for the conditions that a node waits for while it starts or stops. */
final class LifecycleWaits {
  private static final long POLL_MS = 20;
  private static final long FIRST_REPORT_MS = 5_000;
  private static final long REPORT_MS = 30_000;

  private LifecycleWaits() {}

  /** Waits without a limit, and runs {@code report} now and then. */
  static void await(BooleanSupplier condition, Runnable report) throws InterruptedIOException {
    for (long ms = FIRST_REPORT_MS; !awaitAtMost(ms, condition); ms = REPORT_MS) {
      report.run();
    }
  }

  /** As {@link #await}, on a loop and without blocking it. */
  static CompletableFuture<Void> when(Loop loop, BooleanSupplier condition, Runnable report) {
    CompletableFuture<Void> met = new CompletableFuture<>();
    loop.execute(
        new Runnable() {
          private long waitedMs;

          @Override
          public void run() {
            if (condition.getAsBoolean()) {
              met.complete(null);
              return;
            }
            waitedMs += POLL_MS;
            if (waitedMs % REPORT_MS == FIRST_REPORT_MS) {
              report.run();
            }
            loop.schedule(POLL_MS, this);
          }
        });
    return met;
  }

  static boolean awaitAtMost(long limitMs, BooleanSupplier condition)
      throws InterruptedIOException {
    long startNs = System.nanoTime();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - startNs > TimeUnit.MILLISECONDS.toNanos(limitMs)) {
        return false;
      }
      try {
        TimeUnit.MILLISECONDS.sleep(POLL_MS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException();
      }
    }
    return true;
  }
}
