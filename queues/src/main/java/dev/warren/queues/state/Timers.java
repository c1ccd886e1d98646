package dev.warren.queues.state;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * Finds the messages whose TTL or backoff has ended, wherever they lie in their queues. It keeps
 * one timer for each index page and not for each message, so its memory does not follow the
 * backlog.
 */
public final class Timers {
  private static final Comparator<Page> BY_PLACE =
      Comparator.<Page>comparingLong(page -> page.subqueue.queue.id)
          .thenComparingLong(page -> MessageId.of(page.subqueue.priority, page.firstSequence));

  private final NavigableSet<Page> pages =
      new TreeSet<>(Comparator.<Page>comparingLong(page -> page.dueMs).thenComparing(BY_PLACE));

  private final long[] deadlines = new long[Page.CAPACITY];

  Timers() {}

  void wakeBy(Page page, long dueMs) {
    if (dueMs < page.dueMs) {
      cancel(page);
      page.dueMs = dueMs;
      pages.add(page);
    }
  }

  void cancel(Page page) {
    if (page.dueMs != Entry.NEVER) {
      pages.remove(page);
      page.dueMs = Entry.NEVER;
    }
  }

  public long nextDueMs() {
    return pages.isEmpty() ? Entry.NEVER : pages.first().dueMs;
  }

  /**
   * Serves the page that is due first. Over repeated calls, entries expire in order of deadline.
   *
   * @param expired must remove or hold the entry
   * @param woken told of an entry whose backoff is over
   */
  public void fireNext(long nowMs, Consumer<Entry> expired, Consumer<Entry> woken) {
    Page page = pages.first();
    cancel(page);
    long limitMs = nowMs;
    if (!pages.isEmpty()) {
      Page nextPage = pages.first();
      limitMs =
          Math.min(
              nowMs, BY_PLACE.compare(page, nextPage) < 0 ? nextPage.dueMs : nextPage.dueMs - 1);
    }
    List<Entry> due = new ArrayList<>();
    long nextMs = Entry.NEVER;
    page.copy(Page.DEADLINE, deadlines);
    for (int i = page.nextReady(0, false); i >= 0; i = page.nextReady(i + 1, false)) {
      long deadlineMs = deadlines[i];
      if (deadlineMs <= limitMs) {
        due.add(new Entry(page, i));
        continue;
      }
      nextMs = Math.min(nextMs, deadlineMs);
      if (PageBits.get(page.waiting, i) && page.get(i, Page.NOT_BEFORE) != 0) {
        Entry entry = new Entry(page, i);
        if (entry.notBeforeMs() <= nowMs) {
          entry.stopWaiting();
          woken.accept(entry);
        } else {
          nextMs = Math.min(nextMs, entry.notBeforeMs());
        }
      }
    }
    wakeBy(page, nextMs);
    due.sort(Comparator.comparingLong(Entry::deadlineMs));
    due.forEach(expired);
  }
}
