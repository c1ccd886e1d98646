package dev.warren.federation.mesh;

/**
 * Translates a mesh peer's times into this site's. The two ends send their updates in turn, so the
 * peer read its clock between this end's last update and now. The offset moves only as far as it
 * must to agree with that. So it stays zero while the clocks agree, and is otherwise wrong by less
 * than one turn.
 */
final class PeerClock {
  private long sentMs;
  private long aheadMs;

  /** Takes a time before which the peer has made no update. */
  PeerClock(long nowMs) {
    sentMs = nowMs;
  }

  void sent(long nowMs) {
    sentMs = nowMs;
  }

  /** Takes the time at which the peer made an update, by its clock. */
  void received(long theirMs, long nowMs) {
    aheadMs = Math.max(theirMs - nowMs, Math.min(aheadMs, theirMs - sentMs));
  }

  long toOwn(long theirMs) {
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
