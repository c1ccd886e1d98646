package dev.warren.queues.state;

import java.util.ArrayList;
import java.util.List;

/** What a salvage found to be lost or doubtful in one queue. */
public final class QueueDamage {
  private static final int MAX_LISTED = 100;

  /** Messages that are known to be gone. Some may have been consumed before. */
  public long lost;

  /** Messages that are intact, but were found through a damaged index page or command. */
  public long recovered;

  /** Removals that were not carried out, since they might have hit the wrong message. */
  public long ignoredRemovals;

  /** In a stream: below this, a record whose key is unknown may be gone. */
  public long doubtBelow;

  /** In a stream: the first runs of offsets that are gone, each as its first and its last. */
  public final List<long[]> lostOffsets = new ArrayList<>();

  /** In a stream: how many keys have lost their newest record, and have an older one. */
  public long outdatedKeys;

  /** The first of those keys. */
  public final List<String> outdatedKeyNames = new ArrayList<>();

  /** Whether it remembers a message id whose message may be among the commands that are lost. */
  boolean hasStrayId;

  QueueDamage() {}

  /**
   * Whether its de-duplication ids are safe to keep. If not, a lost message that is published again
   * would be dropped as a duplicate.
   */
  public boolean mayKeepIds() {
    return lost == 0 && !hasStrayId;
  }

  void lose(long firstSequence, long count) {
    lost += count;
    long[] last = lostOffsets.isEmpty() ? null : lostOffsets.get(lostOffsets.size() - 1);
    if (last != null && last[1] + 1 == firstSequence) {
      last[1] += count;
    } else if (lostOffsets.size() < MAX_LISTED) {
      lostOffsets.add(new long[] {firstSequence, firstSequence + count - 1});
    }
  }

  void outdated(String key) {
    if (outdatedKeys++ < MAX_LISTED) {
      outdatedKeyNames.add(key);
    }
  }
}
