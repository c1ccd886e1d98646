package dev.warren.cluster;

import dev.warren.cluster.net.Platform;
import java.util.concurrent.TimeUnit;

/**
 * Spaces out a task that walks every queue, so that it takes a small share of a core however many
 * there are.
 */
final class Throttle {
  private static final long MIN_PAUSE_NS = TimeUnit.MILLISECONDS.toNanos(200);
  private static final long MAX_PAUSE_NS = TimeUnit.SECONDS.toNanos(3);
  private static final int PAUSE_PER_WORK = 50;

  private final Platform platform;
  private long dueNs;

  Throttle(Platform platform) {
    this.platform = platform;
    dueNs = platform.nanoTime();
  }

  void runIfDue(Runnable task) {
    long startNs = platform.nanoTime();
    if (startNs - dueNs >= 0) {
      task.run();
      long endNs = platform.nanoTime();
      dueNs =
          endNs
              + Math.min(MAX_PAUSE_NS, Math.max(MIN_PAUSE_NS, PAUSE_PER_WORK * (endNs - startNs)));
    }
  }
}
