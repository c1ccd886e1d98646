package dev.warren.federation.mesh;

/**
 * Translates a mesh peer's times into this site's. The two ends send their updates in turn, so the
 * peer read its clock between this end's last update and now. Each turn thus narrows how far ahead
 * it can be. The clocks count as equal while they can be, and otherwise the middle is taken, which
 * is wrong by at most half of the quickest turn.
 */
final class PeerClock {
  /** The first turns of a connection are slow, since they store things. */
  private static final int TURNS_TO_MEASURE = 4;

  private long sentMs;
  private long turns;
  private long leastAheadMs;
  private long mostAheadMs;

  /** Takes a time before which the peer has made no update. */
  PeerClock(long nowMs) {
    sentMs = nowMs;
  }

  void sent(long nowMs) {
    sentMs = nowMs;
  }

  /** Takes the time at which the peer made an update, by its clock. */
  void received(long theirMs, long nowMs) {
    long least = theirMs - nowMs;
    long most = Math.max(least, theirMs - sentMs);
    // A turn that contradicts the earlier ones shows that a clock has drifted, or has been set.
    boolean agrees = turns++ > 0 && least <= mostAheadMs && most >= leastAheadMs;
    leastAheadMs = agrees ? Math.max(least, leastAheadMs) : least;
    mostAheadMs = agrees ? Math.min(most, mostAheadMs) : most;
  }

  /** Whether there have been enough turns to translate a time that is stored for good. */
  boolean isMeasured() {
    return turns >= TURNS_TO_MEASURE;
  }

  long toOwn(long theirMs) {
    long aheadMs = leastAheadMs <= 0 && mostAheadMs >= 0 ? 0 : (leastAheadMs + mostAheadMs) / 2;
    return Math.max(1, theirMs - aheadMs);
  }

  /**
   * Moves an event's translated time to the side of this site's cutoff on which it lies at the
   * peer. The two were translated at different moments, and must not change places by that.
   */
  static long inSameOrder(long ownMs, long ownCutoffMs, long theirMs, long theirCutoffMs) {
    return theirMs <= theirCutoffMs
        ? Math.min(ownMs, ownCutoffMs)
        : Math.max(ownMs, ownCutoffMs + 1);
  }
}
