package dev.warren.queues.state;

import dev.warren.queues.message.Message;
import org.jspecify.annotations.Nullable;

/** A handle on one message in one queue's index, valid until that message is removed. */
public final class Entry {
  public static final long NEVER = Long.MAX_VALUE;

  private static final long PERSISTENT = 1L << 63;
  private static final long REPLACED = 1L << 62;

  final Page page;
  final int index;

  Entry(Page page, int index) {
    this.page = page;
    this.index = index;
  }

  static long sizes(int blockSize, int bodySize, boolean persistent) {
    return (persistent ? PERSISTENT : 0) | (long) blockSize << 32 | bodySize;
  }

  public long queueId() {
    return page.subqueue.queue.id;
  }

  public Subqueue subqueue() {
    return page.subqueue;
  }

  public long id() {
    return MessageId.of(page.subqueue.priority, sequence());
  }

  public long sequence() {
    return page.firstSequence + index;
  }

  public int bodySize() {
    return (int) page.get(index, Page.SIZES);
  }

  /** Whether it outlives a restart, which depends on both message and queue. */
  public boolean persistent() {
    return (page.get(index, Page.SIZES) & PERSISTENT) != 0;
  }

  public long deadlineMs() {
    return page.get(index, Page.DEADLINE);
  }

  public Failures failures() {
    return Failures.unpack(page.get(index, Page.FAILURES));
  }

  public long notBeforeMs() {
    return page.get(index, Page.NOT_BEFORE);
  }

  /** Returns when a stream's record was appended, which is stored in place of a deadline. */
  public long timeMs() {
    return page.get(index, Page.DEADLINE);
  }

  /** Returns the key of a stream's record, which is stored in place of failures and a backoff. */
  public @Nullable KeyHash key() {
    long low = page.get(index, Page.NOT_BEFORE);
    return low == 0 ? null : new KeyHash(page.get(index, Page.FAILURES), (int) low - 1);
  }

  void describeRecord(long timeMs, @Nullable KeyHash key) {
    page.set(index, Page.DEADLINE, timeMs);
    if (key != null) {
      page.set(index, Page.FAILURES, key.high());
      page.set(index, Page.NOT_BEFORE, key.low() + 1L);
    }
  }

  public long storedSize() {
    return (long) blockSize() + (bodySize() > Message.CHUNK_BYTES ? bodySize() : 0);
  }

  public long position() {
    return page.get(index, Page.POSITION);
  }

  int blockSize() {
    return (int) ((page.get(index, Page.SIZES) & ~(PERSISTENT | REPLACED)) >>> 32);
  }

  /** Whether its message has changed since it was enqueued. */
  public boolean wasReplaced() {
    return (page.get(index, Page.SIZES) & REPLACED) != 0;
  }

  void replace(long position, int blockSize) {
    page.set(index, Page.SIZES, sizes(blockSize, bodySize(), persistent()) | REPLACED);
    page.set(index, Page.POSITION, position);
    page.include(position);
  }

  public boolean isHeld() {
    return PageBits.get(page.held, index);
  }

  /** Marks it as held, by a consumer for example. It is no longer ready, but stays in the queue. */
  public void hold() {
    PageBits.clear(page.waiting, index);
    page.held = PageBits.set(page.held, index);
    page.subqueue.queue.heldChanged(1, bodySize());
  }

  /** Makes a held message ready again, in its old place. */
  public void release() {
    if (unhold()) {
      page.subqueue.mayBeReady(sequence());
      page.pages().timers.wakeBy(page, deadlineMs());
    }
  }

  boolean unhold() {
    boolean wasHeld = PageBits.clear(page.held, index);
    if (wasHeld) {
      page.subqueue.queue.heldChanged(-1, -bodySize());
    }
    return wasHeld;
  }

  /** Keeps it from consumers until {@link #notBeforeMs}. It still counts as ready. */
  public void startWaiting() {
    page.waiting = PageBits.set(page.waiting, index);
    page.pages().timers.wakeBy(page, notBeforeMs());
  }

  /** Keeps it from consumers until {@link #stopWaiting}. It still counts as ready. */
  public void standAside() {
    page.waiting = PageBits.set(page.waiting, index);
  }

  public void stopWaiting() {
    PageBits.clear(page.waiting, index);
    page.subqueue.mayBeReady(sequence());
  }
}
