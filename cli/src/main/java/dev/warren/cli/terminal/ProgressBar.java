package dev.warren.cli.terminal;

import java.util.Locale;
import java.util.function.LongConsumer;

/**
 * Shows on standard error how many bytes of a whole are done. At a terminal it redraws one line,
 * and otherwise it prints a line for each quarter.
 */
public final class ProgressBar implements LongConsumer, AutoCloseable {
  private static final int WIDTH = 30;

  private final boolean redraws = Prompts.isAtTerminal();
  private final String label;
  private final long total;
  private long shownStep;
  private boolean lineOpen;

  public ProgressBar(String label, long total) {
    this.label = label;
    this.total = Math.max(1, total);
  }

  @Override
  public void accept(long done) {
    int percent = (int) Math.min(100, done * 100 / total);
    int step = redraws ? percent + 1 : percent / 25;
    if (step != shownStep) {
      shownStep = step;
      int filled = percent * WIDTH / 100;
      lineOpen = redraws && percent < 100;
      System.err.printf(
          Locale.ROOT,
          "%s%-9s [%s%s] %3d%% of %s%s",
          redraws ? "\r" : "",
          label,
          "#".repeat(filled),
          "-".repeat(WIDTH - filled),
          percent,
          Column.binaryUnits(total),
          lineOpen ? "" : "\n");
    }
  }

  /** Ends an unfinished line, so that an error begins on its own. */
  @Override
  public void close() {
    if (lineOpen) {
      System.err.println();
    }
  }
}
