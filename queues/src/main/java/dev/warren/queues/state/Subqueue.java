package dev.warren.queues.state;

import io.netty.buffer.ByteBuf;
import java.util.Collection;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A queue's messages of one priority, in the order of their arrival. */
public final class Subqueue {
  final QueueState queue;
  final int priority;

  private final NavigableMap<Long, Page> pages = new TreeMap<>();
  private long nextSequence;
  private int lastPageEntries = 1;

  /** No message from this sequence on has been delivered. */
  long deliveredMark;

  // Hints that are not stored: no message below these is deliverable, or ready.
  private long deliverableFrom;
  private long readyFrom;

  // The pages last appended to, scanned and looked up.
  private @Nullable Page tail;
  private @Nullable Page scanned;
  private @Nullable Page found;

  Subqueue(QueueState queue, int priority) {
    this.queue = queue;
    this.priority = priority;
  }

  public int priority() {
    return priority;
  }

  public long nextSequence() {
    return nextSequence;
  }

  public long deliveredMark() {
    return deliveredMark;
  }

  Page append(long position, long sizes, long deadlineMs) {
    Page page = tail;
    if (page == null || !page.acceptsMore()) {
      page = new Page(this, nextSequence, page == null ? lastPageEntries : page.count);
      pages.put(nextSequence, page);
      tail = page;
    }
    page.append(position, sizes, deadlineMs);
    nextSequence++;
    return page;
  }

  /** Leaves sequences unused. A short gap stays in its page, so that pages stay few. */
  void skipTo(long sequence) {
    if (tail != null && tail.acceptsMore() && sequence - tail.firstSequence < Page.CAPACITY) {
      for (; nextSequence < sequence; nextSequence++) {
        tail.appendHole();
      }
    } else if (sequence > nextSequence) {
      tail = null;
      nextSequence = sequence;
    }
  }

  @Nullable Entry last() {
    Page page = pages.isEmpty() ? null : pages.lastEntry().getValue();
    for (int i = page == null ? -1 : page.count - 1; page != null && i >= 0; i--) {
      if (!PageBits.get(page.removed, i)) {
        return new Entry(page, i);
      }
    }
    return null;
  }

  @Nullable Entry find(long sequence) {
    Page page = found;
    if (page == null || !page.contains(sequence)) {
      Map.Entry<Long, Page> floor = pages.floorEntry(sequence);
      if (floor == null || !floor.getValue().contains(sequence)) {
        return null;
      }
      page = floor.getValue();
      found = page;
    }
    int index = (int) (sequence - page.firstSequence);
    return PageBits.get(page.removed, index) ? null : new Entry(page, index);
  }

  /** The oldest message from this sequence on, whoever holds it. */
  @Nullable Entry firstFrom(long sequence) {
    for (Page page = pageFrom(sequence);
        page != null;
        page = pageFrom(page.firstSequence + page.count)) {
      int index =
          PageBits.nextClear(page.removed, (int) Math.max(0, sequence - page.firstSequence));
      if (index < page.count) {
        found = page;
        return new Entry(page, index);
      }
    }
    return null;
  }

  /** How many messages have a sequence in this range. */
  long count(long from, long until) {
    long count = 0;
    for (Page page = pageFrom(from);
        page != null && page.firstSequence < until;
        page = pageFrom(page.firstSequence + page.count)) {
      int start = (int) Math.max(0, from - page.firstSequence);
      int end = (int) Math.min(page.count, until - page.firstSequence);
      if (end - start == page.count) {
        count += page.live;
      } else {
        for (int i = start; i < end; i++) {
          count += PageBits.get(page.removed, i) ? 0 : 1;
        }
      }
    }
    return count;
  }

  /** The oldest message that is neither held nor waiting. */
  @Nullable Entry firstDeliverable() {
    Entry entry = scan(deliverableFrom, true);
    deliverableFrom = entry == null ? nextSequence : entry.sequence();
    return entry;
  }

  @Nullable Entry firstReady() {
    Entry entry = scan(readyFrom, false);
    readyFrom = entry == null ? nextSequence : entry.sequence();
    return entry;
  }

  private @Nullable Entry scan(long from, boolean skipWaiting) {
    if (from >= nextSequence) {
      return null;
    }
    Page page = scanned != null && scanned.contains(from) ? scanned : pageFrom(from);
    while (page != null) {
      int start = (int) Math.max(0, from - page.firstSequence);
      int index = page.nextReady(start, skipWaiting);
      if (index >= 0) {
        scanned = page;
        return new Entry(page, index);
      }
      page = page == tail ? null : pageFrom(page.firstSequence + page.count);
    }
    return null;
  }

  /** The page that holds this sequence or, if that is gone, the next one. */
  @Nullable Page pageFrom(long sequence) {
    Map.Entry<Long, Page> entry = pages.floorEntry(sequence);
    if (entry == null || !entry.getValue().contains(sequence)) {
      entry = pages.higherEntry(sequence);
    }
    return entry == null ? null : entry.getValue();
  }

  void takePagesOf(Subqueue other) {
    for (Page page : other.pages.values()) {
      // Timers are ordered by queue, so a page's own must not be set while that changes.
      long dueMs = page.dueMs;
      queue.pages.timers.cancel(page);
      page.subqueue = this;
      queue.pages.timers.wakeBy(page, dueMs);
      pages.put(page.firstSequence, page);
    }
    if (other.nextSequence > nextSequence) {
      nextSequence = other.nextSequence;
      tail = other.tail;
    }
  }

  void mayBeReady(long sequence) {
    deliverableFrom = Math.min(deliverableFrom, sequence);
    readyFrom = Math.min(readyFrom, sequence);
  }

  void discard(Page page) {
    pages.remove(page.firstSequence);
    queue.pages.discard(page);
    if (page == tail) {
      lastPageEntries = page.count;
      tail = null;
    }
    scanned = page == scanned ? null : scanned;
    found = page == found ? null : found;
  }

  Collection<Page> pages() {
    return pages.values();
  }

  void write(ByteBuf out) {
    out.writeLong(nextSequence).writeLong(deliveredMark).writeInt(pages.size());
    pages.values().forEach(page -> page.write(out));
  }

  void read(ByteBuf in) {
    nextSequence = in.readLong();
    deliveredMark = in.readLong();
    for (int left = in.readInt(); left > 0; left--) {
      Page page = Page.read(this, in);
      queue.pages.onRead.accept(page);
      pages.put(page.firstSequence, page);
    }
  }
}
