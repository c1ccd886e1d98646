package dev.warren.federation.pump;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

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

  private byte[] recentRanks = {};

  private long passedOn;
  private long acknowledged;

  // What earlier consumers left, as the number of messages for each fingerprint.
  private final Map<Long, Integer> owed = new HashMap<>();
  private final Map<Long, Integer> known = new HashMap<>();

  /** How many messages of each rank are owed. */
  private final NavigableMap<Integer, Integer> owedRanks = new TreeMap<>();

  /** False once a new message has come ahead of an owed one, so that the order proves nothing. */
  private boolean inOrder;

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

  /**
   * Returns a message's priority if the source heeds that. It overtakes only those of a lower rank.
   */
  int rank(int priority) {
    return byPriority ? priority : 0;
  }

  /** Records the next message that is safe at the destination. */
  void passedOn(long fingerprint, int rank) {
    if (recent.length == 0) {
      recent = new long[2 * window];
      recentRanks = new byte[recent.length];
    }
    int slot = (int) (passedOn++ % recent.length);
    recent[slot] = fingerprint;
    recentRanks[slot] = (byte) rank;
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
      int slot = (int) (i % recent.length);
      long fingerprint = recent[slot];
      known.merge(fingerprint, 1, Integer::sum);
      if (i >= acknowledged) {
        owed.merge(fingerprint, 1, Integer::sum);
        owedRanks.merge(Byte.toUnsignedInt(recentRanks[slot]), 1, Integer::sum);
      }
    }
    passedOn = 0;
    acknowledged = 0;
    newSinceResume = 0;
    inOrder = true;
  }

  /** Call this for each delivery, in order. */
  Verdict judge(long fingerprint, int rank, boolean redelivered) {
    if (known.isEmpty() && unrecorded == 0) {
      return Verdict.NEW;
    }
    boolean aheadOfOwed = owedRanks.ceilingKey(rank) != null;
    int alike = redelivered ? known.getOrDefault(fingerprint, 0) : 0;
    if (alike > 0) {
      take(known, fingerprint);
      if (take(owed, fingerprint)) {
        take(owedRanks, rank);
        return Verdict.REPEAT;
      }
      return alike == 1 && aheadOfOwed && inOrder ? Verdict.REPEAT : Verdict.UNSURE;
    }
    inOrder &= !aheadOfOwed;
    if (redelivered && unrecorded > 0) {
      unrecorded--;
      return Verdict.UNSURE;
    } else if ((!redelivered && !byPriority) || ++newSinceResume > window) {
      // All that was requeued has come. The rest expired, or went to another consumer.
      owed.clear();
      owedRanks.clear();
      known.clear();
      unrecorded = 0;
    }
    return Verdict.NEW;
  }

  private static <K> boolean take(Map<K, Integer> counts, K key) {
    boolean present = counts.containsKey(key);
    counts.computeIfPresent(key, (same, count) -> count == 1 ? null : count - 1);
    return present;
  }
}
