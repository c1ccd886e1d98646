package dev.warren.federation.pump;

import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Runs a task later in the loop's turn, once however often it is asked to. */
final class Wakeup implements Runnable {
  private final Executor loop;
  private final Runnable task;
  private final Consumer<Throwable> onFailure;
  private boolean due;

  Wakeup(Executor loop, Runnable task, Consumer<Throwable> onFailure) {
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
