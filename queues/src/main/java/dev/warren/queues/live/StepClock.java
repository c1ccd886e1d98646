package dev.warren.queues.live;

/**
 * The current time for a shard's leader. It is read once for each task, since the real clock is
 * costly.
 */
public final class StepClock {
  private long nowMs;

  public StepClock(long nowMs) {
    this.nowMs = nowMs;
  }

  public long nowMs() {
    return nowMs;
  }

  public void set(long newMs) {
    nowMs = newMs;
  }
}
