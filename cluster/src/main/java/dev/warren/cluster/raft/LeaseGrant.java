package dev.warren.cluster.raft;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One follower's part of its leader's lease. The follower honours it even if it takes the leader
 * for dead, since a firewall can make a live leader look so. It therefore delays a failover, and is
 * only as long as the follower's round trips require.
 */
final class LeaseGrant {
  static final long MAX_NS = TimeUnit.MILLISECONDS.toNanos(750);

  private static final long MIN_NS = TimeUnit.MILLISECONDS.toNanos(40);

  private long durationNs = MIN_NS;
  private long untilNs;
  private @Nullable Long unansweredSentNs;

  LeaseGrant(long nowNs) {
    untilNs = nowNs;
  }

  /** Notes a request, and returns the duration that it asks for. */
  long ask(long nowNs) {
    unansweredSentNs = nowNs;
    return durationNs;
  }

  /** The lease runs from when the request was sent, so a late answer cannot extend it. */
  void granted(long sentNs, long grantedNs, long nowNs) {
    untilNs += Math.max(0, sentNs + grantedNs - untilNs);
    if (unansweredSentNs != null && unansweredSentNs == sentNs) {
      unansweredSentNs = null;
    }
    durationNs =
        nowNs - sentNs > grantedNs / 2
            ? Math.min(MAX_NS, Math.max(durationNs, 2 * grantedNs))
            : Math.max(MIN_NS, durationNs - durationNs / 8);
  }

  boolean needsAsking(long nowNs) {
    return unansweredSentNs == null && leftNs(nowNs) < durationNs / 2;
  }

  /** Is zero or less once it has ended. */
  long leftNs(long nowNs) {
    return untilNs - nowNs;
  }
}
