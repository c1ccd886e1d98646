package dev.warren.cluster.raft;

import java.util.concurrent.TimeUnit;

/**
 * Has a leader read its sockets before it delivers after a pause. Followers whose links to it have
 * closed may elect another while its lease still runs, and a leader that was frozen has not yet
 * seen those links close.
 */
final class PauseGuard {
  /** Followers take longer than this to notice, to elect and to deliver. */
  private static final long PAUSE_NS = TimeUnit.MILLISECONDS.toNanos(20);

  private final Group group;
  private final Runnable wake;
  private long askedNs;
  private boolean reading;

  /** Lasts for one step, so that a leader whose every step is slow still delivers. */
  private boolean hasJustRead;

  PauseGuard(Group group, Runnable wake) {
    this.group = group;
    this.wake = wake;
    askedNs = group.platform().nanoTime();
  }

  /** Returns whether the leader knows of its links. If not, it is woken once it does. */
  boolean isCurrent() {
    long nowNs = group.platform().nanoTime();
    if (nowNs - askedNs > PAUSE_NS && !reading && !hasJustRead) {
      reading = true;
      // Unlike a plain task, a scheduled one runs only after the loop has read its sockets.
      group.linkSet().loop().schedule(0, this::haveRead);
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
