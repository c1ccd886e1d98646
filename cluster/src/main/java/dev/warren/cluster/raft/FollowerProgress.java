package dev.warren.cluster.raft;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What a leader knows of one follower, from the requests that it has sent and their answers. */
final class FollowerProgress {
  final LeaseGrant lease;

  private long matches = -1;
  private boolean diskFull;

  /** When the last request that it has answered was sent. */
  private @Nullable Long answeredSentNs;

  /** When the entries that are in flight were sent. */
  private @Nullable Long entriesSentNs;

  /** When it was told to quiesce, if it has been told nothing else since. */
  private @Nullable Long quiesceSentNs;

  /** How long it has lately taken to sync entries and answer. */
  private long roundNs;

  FollowerProgress(long nowNs) {
    lease = new LeaseGrant(nowNs);
  }

  /** The follower's match index, which is negative until it has answered. */
  long matches() {
    return matches;
  }

  /** A link loses nothing, so entries in flight are never resent, however long they take. */
  boolean takesEntries() {
    return entriesSentNs == null && !diskFull;
  }

  void sent(boolean entries, boolean quiesce, long nowNs) {
    if (entries) {
      entriesSentNs = nowNs;
    }
    quiesceSentNs = quiesce ? Objects.requireNonNullElse(quiesceSentNs, nowNs) : null;
  }

  void answered(RaftFrames.Appended answer, long nowNs) {
    matches = answer.mismatch() ? answer.matches() : Math.max(matches, answer.matches());
    diskFull = answer.diskFull();
    answeredSentNs = answer.sentNs();
    lease.granted(answer.sentNs(), answer.leaseNs(), nowNs);
    if (entriesSentNs != null && answer.sentNs() - entriesSentNs >= 0) {
      roundNs += (nowNs - entriesSentNs - roundNs) / 8;
      entriesSentNs = null;
    }
  }

  /** The lease stays, since the follower honours it even if it takes the leader for dead. */
  void linkClosed() {
    answeredSentNs = null;
    entriesSentNs = null;
    quiesceSentNs = null;
  }

  void endQuiescence() {
    quiesceSentNs = null;
  }

  boolean isQuiescent() {
    return quiesceSentNs != null && hasAnsweredSince(quiesceSentNs);
  }

  /** Returns whether it has answered a request that was sent at this time or later. */
  boolean hasAnsweredSince(long timeNs) {
    return answeredSentNs != null && answeredSentNs - timeNs >= 0;
  }

  /** An overdue answer raises the estimate, so that another follower takes this one's place. */
  long expectedRoundNs(long nowNs) {
    if (answeredSentNs == null || diskFull) {
      return Long.MAX_VALUE;
    }
    return Math.max(roundNs, entriesSentNs == null ? 0 : (nowNs - entriesSentNs) / 2);
  }
}
