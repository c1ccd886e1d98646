package dev.warren.queues.live;

import dev.warren.queues.report.QueueReport;
import dev.warren.queues.state.Entry;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tracks what holds a queue up: messages that keep failing, or a link that cannot pass one on. */
public final class QueueStall {
  private static final int MAX_REMEMBERED = 100;
  private static final long LINK_STALL_MS = 5_000;
  private static final long NONE = -1;

  private final LiveQueue queue;
  private final Set<Long> failing = new LinkedHashSet<>(0);
  private boolean retriedInPlace;

  /** The message that the whole queue waits behind until its backoff ends. */
  private long awaitedId = NONE;

  /** When a link last settled a message, or was given one while it held none. */
  public long linkProgressMs;

  QueueStall(LiveQueue queue) {
    this.queue = queue;
  }

  /**
   * Notes a failure that an operator should know of.
   *
   * @param inPlace whether its consumer keeps it and tries again, as a webhook does
   */
  public void failed(Entry entry, boolean inPlace) {
    retriedInPlace = inPlace;
    if (failing.add(entry.id()) && failing.size() > MAX_REMEMBERED) {
      failing.remove(failing.iterator().next());
    }
  }

  public void waitFor(Entry entry) {
    awaitedId = entry.id();
  }

  /** Whether nothing may be delivered yet. Once that ends, the awaited message is ready again. */
  public boolean blocksAt(long nowMs) {
    Entry awaited = awaitedId == NONE ? null : queue.state.find(awaitedId);
    if (awaited != null && !awaited.isHeld()) {
      if (awaited.notBeforeMs() > nowMs) {
        return true;
      }
      awaited.stopWaiting();
    }
    awaitedId = NONE;
    return false;
  }

  public QueueReport.@Nullable Waiting report(long nowMs) {
    failing.removeIf(id -> queue.state.find(id) == null);
    if (!failing.isEmpty()) {
      Entry oldest = Objects.requireNonNull(queue.state.find(Collections.min(failing)));
      return new QueueReport.Waiting(
          QueueReport.Cause.FAILING,
          retriedInPlace || queue.keepsOrder(),
          oldest.failures().count());
    }
    boolean stuck =
        nowMs - linkProgressMs > LINK_STALL_MS
            && queue.links.stream().anyMatch(link -> link.linkCursor != null && link.held > 0);
    return stuck ? new QueueReport.Waiting(QueueReport.Cause.LINK, true, 0) : null;
  }
}
