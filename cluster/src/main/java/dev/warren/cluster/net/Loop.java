package dev.warren.cluster.net;

import java.util.concurrent.Executor;

/** One thread that runs tasks in the order given. A task that throws stops the node. */
public interface Loop extends Executor {
  void schedule(long delayMs, Runnable task);

  /** Runs a task now, and then again this long after each run. */
  default void repeat(long intervalMs, Runnable task) {
    execute(
        new Runnable() {
          @Override
          public void run() {
            task.run();
            schedule(intervalMs, this);
          }
        });
  }
}
