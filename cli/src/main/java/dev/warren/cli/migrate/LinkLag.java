package dev.warren.cli.migrate;

import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Tells from its counts whether an old link has caught up with an exchange at another broker, whose
 * queues cannot be seen. Its successor subscribes to the same exchange. So an old link that passes
 * on more than that takes is working off a backlog, and one that passes on less is building one.
 */
final class LinkLag {
  /** RabbitMQ's counts may be two of its five-second intervals old. */
  static final long SETTLED_MS = 11_000;

  /** Just under two of those intervals. */
  private static final long WINDOW_MS = 9_000;

  private static final double TOLERANCE = 0.05;

  private record Counts(long passedOn, long taken) {}

  /** Only the moments at which the old link's count changed, since it is stale in between. */
  private final NavigableMap<Long, Counts> changes = new TreeMap<>();

  /**
   * Takes the next reading, and returns whether the old link is up to date.
   *
   * @param passedOn the old link's count
   * @param taken its successor's
   */
  boolean hasCaughtUp(long nowMs, long passedOn, long taken) {
    var last = changes.lastEntry();
    if (last != null && last.getValue().passedOn == passedOn) {
      return nowMs - last.getKey() >= SETTLED_MS && last.getValue().taken == taken;
    }
    changes.put(nowMs, new Counts(passedOn, taken));
    var before = changes.floorEntry(nowMs - WINDOW_MS);
    // The first reading is no change, so its age is unknown.
    if (before == null || before.getKey().equals(changes.firstKey())) {
      return false;
    }
    long arrived = taken - before.getValue().taken;
    return Math.abs(passedOn - before.getValue().passedOn - arrived) <= arrived * TOLERANCE;
  }
}
