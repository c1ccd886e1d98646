package dev.warren.queues.standby;

import dev.warren.queues.request.Request;

/** One run of a feed at one shard, which takes its requests only in their order. */
final class FeedRun<T> {
  final T end;
  long lastUsedMs;

  private final long run;
  private long next;

  FeedRun(Request.FeedStep first, T end) {
    this.run = first.run();
    this.end = end;
  }

  /** Returns whether this step is the next one, and if so counts it. */
  boolean takes(Request.FeedStep step) {
    boolean isNext = step.run() == run && step.number() == next;
    next += isNext ? 1 : 0;
    return isNext;
  }
}
