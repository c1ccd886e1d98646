package dev.warren.cluster;

import java.util.concurrent.TimeUnit;

/** Decides when a node hands a group to another node to even out their load. */
final class LoadBalancing {
  /** A group moves only if it matters by this much, and its node stays the busier by as much. */
  private static final int MARGIN_PERCENT = 20;

  private static final long INTERVAL_NS = TimeUnit.SECONDS.toNanos(30);

  private long movedAtNs;

  LoadBalancing(long nowNs) {
    movedAtNs = nowNs;
  }

  /**
   * Returns whether to move a group now, and if so allows no other move for a while. Loads are in
   * percent of one core.
   *
   * @param beside the load of the other groups that this node leads
   */
  synchronized boolean claimMove(int group, int beside, int successor, long nowNs) {
    boolean evensOut =
        group >= MARGIN_PERCENT
            && beside - successor > MARGIN_PERCENT
            && nowNs - movedAtNs > INTERVAL_NS;
    if (evensOut) {
      movedAtNs = nowNs;
    }
    return evensOut;
  }
}
