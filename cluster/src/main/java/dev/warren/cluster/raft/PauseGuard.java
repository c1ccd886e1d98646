package dev.warren.cluster.raft;

import dev.warren.cluster.net.Loop;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * Has a leader read its sockets before it delivers after a pause. Followers whose links to it have
 * closed may elect another while its lease still runs, and a leader that was frozen has not yet
 * seen those links close.
 */
final class PauseGuard {
  /** Followers seldom notice, elect and deliver in less. */
  private static final long PAUSE_NS = TimeUnit.MILLISECONDS.toNanos(20);

  private final LongSupplier nanoTime;
  private final Loop loop;
  private final Runnable wake;
  private long askedNs;
  private boolean reading;

  /** Lasts for one step, so that a leader whose every step is slow still delivers. */
  private boolean hasJustRead;

  PauseGuard(LongSupplier nanoTime, Loop loop, Runnable wake) {
    this.nanoTime = nanoTime;
    this.loop = loop;
    this.wake = wake;
    askedNs = nanoTime.getAsLong();
  }

  /** Returns whether the leader knows of its links. If not, it is woken once it does. */
  boolean isCurrent() {
    long nowNs = nanoTime.getAsLong();
    if (nowNs - askedNs > PAUSE_NS && !reading && !hasJustRead) {
      reading = true;
      // Unlike a plain task, a scheduled one runs only after the loop has read its sockets.
      loop.schedule(0, this::haveRead);
    }
    askedNs = nowNs;
    return !reading;
  }

  private void haveRead() {
    reading = false;
    hasJustRead = true;
    wake.run();
  }

  void endStep() {
    hasJustRead = false;
  }
}
