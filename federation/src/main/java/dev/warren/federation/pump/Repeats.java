package dev.warren.federation.pump;

import java.util.HashMap;
import java.util.Map;

/**
 * Tells which redelivered messages a link has already passed on, by their fingerprints. Two
 * messages can be alike in every byte, so a match alone proves nothing, and skipping on it could
 * lose one. A message is a certain repeat in two cases only:
 *
 * <ul>
 *   <li>One like it was passed on and never acknowledged, so the source owes it to the link.
 *   <li>One like it was acknowledged, and it arrives ahead of one that the source still owes. A
 *       queue keeps its order, so it is no later message, and that ack was lost.
 * </ul>
 */
final class Repeats {
  enum Verdict {
    NEW,
    REPEAT,
    /** It is passed on, and counted as a possible repeat. */
    UNSURE
  }

  private final int window;
  private final boolean byPriority;

  /** The latest fingerprints that the present consumer has passed on, as a ring. */
  private long[] recent = {};

  private long passedOn;
  private long acknowledged;
  private int lastPriority;

  // What earlier consumers left, as the number of messages for each fingerprint.
  private final Map<Long, Integer> owed = new HashMap<>();
  private final Map<Long, Integer> known = new HashMap<>();

  private int owedPriority;
  private boolean aheadOfOwed;
  private int newSinceResume;

  /** How many redeliveries may be of messages that were passed on without a record here. */
  private int unrecorded;

  /**
   * Starts with no record.
   *
   * @param window how many messages can be unacknowledged at once
   * @param byPriority whether a message can overtake those of a lower priority in the source
   */
  Repeats(int window, boolean byPriority) {
    this.window = window;
    this.byPriority = byPriority;
  }

  /** Records the next message that is safe at the destination. */
  void passedOn(long fingerprint, int priority) {
    if (recent.length == 0) {
      recent = new long[2 * window];
    }
    recent[(int) (passedOn++ % recent.length)] = fingerprint;
    lastPriority = priority;
  }

  /** Notes that an ack is on its way for the oldest of those, which may or may not arrive. */
  void acknowledged(long messages) {
    acknowledged += messages;
  }

  /** Notes that messages may have been passed on which it was not told of. */
  void lostTrack() {
    unrecorded = window;
    newSinceResume = 0;
  }

  /** Call this when a new consumer begins. */
  void resume() {
    for (long i = Math.max(0, passedOn - recent.length); i < passedOn; i++) {
      long fingerprint = recent[(int) (i % recent.length)];
      known.merge(fingerprint, 1, Integer::sum);
      if (i >= acknowledged) {
        owed.merge(fingerprint, 1, Integer::sum);
        owedPriority = lastPriority;
      }
    }
    passedOn = 0;
    acknowledged = 0;
    newSinceResume = 0;
    aheadOfOwed = true;
  }

  /** Call this for each delivery, in order. */
  Verdict judge(long fingerprint, int priority, boolean redelivered) {
    if (known.isEmpty() && unrecorded == 0) {
      return Verdict.NEW;
    }
    boolean inOrder = !byPriority || priority <= owedPriority;
    int alike = redelivered ? known.getOrDefault(fingerprint, 0) : 0;
    if (alike > 0
        && (take(owed, fingerprint) || (alike == 1 && inOrder && aheadOfOwed && !owed.isEmpty()))) {
      take(known, fingerprint);
      return Verdict.REPEAT;
    } else if (alike > 0) {
      take(known, fingerprint);
      return Verdict.UNSURE;
    }
    aheadOfOwed &= !inOrder;
    if (redelivered && unrecorded > 0) {
      unrecorded--;
      return Verdict.UNSURE;
    } else if ((!redelivered && !byPriority) || (inOrder && ++newSinceResume > window)) {
      // All that was requeued has come. The rest expired, or went to another consumer.
      owed.clear();
      known.clear();
      unrecorded = 0;
    }
    return Verdict.NEW;
  }

  private static boolean take(Map<Long, Integer> counts, long fingerprint) {
    boolean present = counts.containsKey(fingerprint);
    counts.computeIfPresent(fingerprint, (same, count) -> count == 1 ? null : count - 1);
    return present;
  }
}
