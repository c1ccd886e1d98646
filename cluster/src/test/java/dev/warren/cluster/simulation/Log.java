package dev.warren.cluster.simulation;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** The faults and what the nodes log, by simulated time, to explain a seed that fails. */
final class Log extends Handler {
  private static final int KEPT_LINES = 2_000;

  /** The node whose task is running. */
  String running = "";

  private final Logger root = Logger.getLogger("");
  private final Handler[] former = root.getHandlers();
  private final Thread thread = Thread.currentThread();
  private final Deque<String> lines = new ArrayDeque<>();
  private final Scheduler scheduler;
  private final Consumer<Throwable> onFailure;
  private boolean muted;

  Log(Scheduler scheduler, Consumer<Throwable> onFailure) {
    this.scheduler = scheduler;
    this.onFailure = onFailure;
    for (Handler handler : former) {
      root.removeHandler(handler);
    }
    root.addHandler(this);
  }

  void say(String text) {
    lines.add(scheduler.nowNs() / Scheduler.MS + " ms " + text);
    if (lines.size() > KEPT_LINES) {
      lines.remove();
    }
  }

  void muted(Runnable task) {
    muted = true;
    task.run();
    muted = false;
  }

  @Override
  public void publish(LogRecord record) {
    if (muted || !Thread.currentThread().equals(thread) || running.isEmpty()) {
      return;
    }
    say("  " + running + ": " + String.valueOf(record.getMessage()).lines().findFirst().orElse(""));
    // MicroRaft only logs a task that has thrown.
    if (record.getLoggerName().startsWith("io.microraft")
        && record.getLevel().equals(Level.SEVERE)
        && record.getThrown() != null) {
      onFailure.accept(record.getThrown());
    }
  }

  @Override
  public void flush() {}

  @Override
  public void close() {
    root.removeHandler(this);
    for (Handler handler : former) {
      root.addHandler(handler);
    }
  }

  @Override
  public String toString() {
    return String.join("\n", lines);
  }
}
