package dev.warren.cluster.simulation;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** The faults and what the nodes log, by simulated time, to explain a seed that fails. */
final class Log extends Handler {
  private static final int KEPT_LINES = 2_000;
  private static final Logger ROOT = Logger.getLogger("");

  /** The handlers that come back once no simulation runs. */
  private static List<Handler> replaced = List.of();

  /** The node whose task is running. */
  String running = "";

  private final Thread thread = Thread.currentThread();
  private final Deque<String> lines = new ArrayDeque<>();
  private final Scheduler scheduler;
  private final Consumer<Throwable> onFailure;
  private boolean muted;

  Log(Scheduler scheduler, Consumer<Throwable> onFailure) {
    this.scheduler = scheduler;
    this.onFailure = onFailure;
    install(this);
  }

  private static synchronized void install(Log log) {
    if (Stream.of(ROOT.getHandlers()).noneMatch(Log.class::isInstance)) {
      replaced = List.of(ROOT.getHandlers());
      replaced.forEach(ROOT::removeHandler);
    }
    ROOT.addHandler(log);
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
    if (!Thread.currentThread().equals(thread) || muted || running.isEmpty()) {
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
    synchronized (Log.class) {
      ROOT.removeHandler(this);
      if (ROOT.getHandlers().length == 0) {
        replaced.forEach(ROOT::addHandler);
      }
    }
  }

  @Override
  public String toString() {
    return String.join("\n", lines);
  }
}
