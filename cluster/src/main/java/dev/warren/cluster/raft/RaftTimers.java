package dev.warren.cluster.raft;

import dev.warren.cluster.net.Platform;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Supplies MicroRaft's clock and timers. MicroRaft counts in whole seconds, so each of its seconds
 * lasts a quarter of a real one. The clock only measures silence, and runs slower while the peers
 * answer pings.
 */
final class RaftTimers extends Clock {
  static final long HEARTBEAT_SECONDS = 1;
  static final long SILENCE_SECONDS = 4;
  private static final long SPEED = 4;
  private static final long NANOS_PER_MS = 1_000_000;

  /** Caps one step of the clock, since a frozen or busy node was not waiting for its peers. */
  private static final long MAX_STEP_NS = 300 * NANOS_PER_MS;

  private static final long EXPEDITED_MS = 30;

  private record Timer(long dueNs, long order, Runnable task) {}

  private final Platform platform;
  private final PriorityQueue<Timer> timers =
      new PriorityQueue<>(Comparator.comparingLong(Timer::dueNs).thenComparingLong(Timer::order));
  private long raftNs = TimeUnit.HOURS.toNanos(1);
  private long lastStepNs;
  private long expeditedUntilNs;
  private long scheduled;

  RaftTimers(Platform platform) {
    this.platform = platform;
    lastStepNs = platform.nanoTime();
    expeditedUntilNs = lastStepNs;
  }

  /**
   * Brings the clock up to date.
   *
   * @param peersRun whether the processes that it waits for are known to run, and may only be busy
   */
  void advance(boolean peersRun) {
    long nowNs = platform.nanoTime();
    raftNs += Math.min(nowNs - lastStepNs, MAX_STEP_NS) * (peersRun ? 1 : SPEED);
    lastStepNs = nowNs;
  }

  /** Discards the time since the last step. */
  void skipElapsedTime() {
    lastStepNs = platform.nanoTime();
  }

  /**
   * Times the leader out, and retries failed elections quickly for a while.
   *
   * @param afterNs how long no election may begin
   * @param rank differs between peers, so that they campaign one after another
   */
  void expediteElection(long afterNs, int rank, long forMs) {
    raftNs += TimeUnit.SECONDS.toNanos(SILENCE_SECONDS);
    long fromNs = platform.nanoTime() + afterNs;
    expeditedUntilNs = fromNs + forMs * NANOS_PER_MS;
    List<Timer> pending = List.copyOf(timers);
    timers.clear();
    pending.forEach(
        timer ->
            timers.add(
                new Timer(fromNs + rank * EXPEDITED_MS * NANOS_PER_MS, timer.order, timer.task)));
  }

  void stopExpediting() {
    expeditedUntilNs = lastStepNs;
  }

  void schedule(Runnable task, long raftDelayNs) {
    long nowNs = platform.nanoTime();
    long delayNs = raftDelayNs / SPEED;
    if (nowNs - expeditedUntilNs < 0) {
      delayNs =
          Math.min(
              delayNs,
              (2 * EXPEDITED_MS + platform.random().nextLong(2 * EXPEDITED_MS)) * NANOS_PER_MS);
    }
    timers.add(new Timer(nowNs + delayNs, scheduled++, task));
  }

  @Nullable Runnable takeDue() {
    return nanosUntilDue() <= 0 ? timers.remove().task : null;
  }

  long nanosUntilDue() {
    return timers.isEmpty() ? Long.MAX_VALUE : timers.element().dueNs - platform.nanoTime();
  }

  @Override
  public long millis() {
    return raftNs / NANOS_PER_MS;
  }

  @Override
  public Instant instant() {
    return Instant.ofEpochMilli(millis());
  }

  @Override
  public ZoneId getZone() {
    return ZoneOffset.UTC;
  }

  @Override
  public Clock withZone(ZoneId zone) {
    return this;
  }
}
