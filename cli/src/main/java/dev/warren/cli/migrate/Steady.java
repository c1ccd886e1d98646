package dev.warren.cli.migrate;

import org.jspecify.annotations.Nullable;

/** Measures how long a reading has stayed the same. */
final class Steady {
  private @Nullable Object last;
  private long sinceMs;

  /** Takes the next reading, and returns the time since the first of those that equal it. */
  long forMs(long nowMs, Object reading) {
    if (!reading.equals(last)) {
      last = reading;
      sinceMs = nowMs;
    }
    return nowMs - sinceMs;
  }
}
