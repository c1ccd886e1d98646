package dev.warren.queues.state;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Has a standby scrub its files for the primary's erasures, once their removals are applied. */
final class FollowedErasures {
  static final int MAX_KEYS = 10_000;

  private static final long NOTHING_MISSED = Long.MAX_VALUE;

  private final Commands commands;

  /** The keys of the latest erasures, without a gap. */
  private final List<Long> keys = new ArrayList<>();

  private long count;

  /** The fewest erasures that any queue had followed, among those that now follow more. */
  private long fewest = NOTHING_MISSED;

  FollowedErasures(Commands commands) {
    this.commands = commands;
  }

  /** Takes how many erasures the primary's shard has had, and the keys of the latest. */
  void heard(long now, List<Long> latestKeys) {
    if (now - count != latestKeys.size() || keys.size() > MAX_KEYS) {
      keys.clear();
    }
    keys.addAll(latestKeys);
    count = now;
  }

  /** Says that a queue is without what so many erasures have removed. */
  void follow(QueueState queue, long erasures) {
    Origin origin = Objects.requireNonNull(queue.origin);
    if (origin.erasures() != erasures) {
      commands.setOrigin(queue.id, origin.withErasures(erasures));
      fewest =
          Math.min(
              fewest, origin.erasures() < erasures ? origin.erasures() : Origin.UNKNOWN_ERASURES);
    }
  }

  /**
   * The primary forgets a key once it has scrubbed it, so a standby that was away scrubs
   * everything.
   */
  void scrub() {
    if (fewest != NOTHING_MISSED && count > 0) {
      long missed = count - fewest;
      List<Long> scrubbed =
          missed > keys.size()
              ? List.of(Erasures.SWEEP)
              : keys.subList((int) (keys.size() - missed), keys.size());
      scrubbed.forEach(high -> commands.erase(new KeyHash(high, 0)));
    }
    fewest = NOTHING_MISSED;
  }
}
