package dev.warren.federation.pump;

import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Runs a task later on an event loop, once for any number of requests made meanwhile. */
final class CoalescedTask implements Runnable {
  private final Executor loop;
  private final Runnable task;
  private final Consumer<Throwable> onFailure;
  private boolean due;

  CoalescedTask(Executor loop, Runnable task, Consumer<Throwable> onFailure) {
    this.loop = loop;
    this.task = task;
    this.onFailure = onFailure;
  }

  @Override
  public void run() {
    if (!due) {
      due = true;
      loop.execute(this::runNow);
    }
  }

  private void runNow() {
    due = false;
    try {
      task.run();
    } catch (RuntimeException e) {
      onFailure.accept(e);
    }
  }
}
