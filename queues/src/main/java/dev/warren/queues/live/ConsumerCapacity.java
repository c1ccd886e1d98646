package dev.warren.queues.live;

/**
 * The share of recent time in which no message of a queue waited for a consumer to have room. The
 * past fades, and only a change of state costs anything.
 */
public final class ConsumerCapacity {
  private static final double FADING_MS = 5_000;

  private boolean full;
  private long changedMs;
  private double shareAtChange = 1;

  public void setFull(boolean isFull, long nowMs) {
    if (isFull != full) {
      shareAtChange = share(nowMs);
      changedMs = nowMs;
      full = isFull;
    }
  }

  public double share(long nowMs) {
    if (nowMs <= changedMs) {
      return shareAtChange;
    }
    double present = full ? 0 : 1;
    return present + (shareAtChange - present) * Math.exp((changedMs - nowMs) / FADING_MS);
  }
}
