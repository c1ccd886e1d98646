package dev.warren.concurrent;

import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;

/** Drops what its thread no longer takes: the node is stopping, and nobody waits for an answer. */
public record UntilStopped(Executor thread) implements Executor {
  @Override
  public void execute(Runnable task) {
    try {
      thread.execute(task);
    } catch (RejectedExecutionException stopped) {
      // Nothing that was confirmed depends on it.
    }
  }
}
