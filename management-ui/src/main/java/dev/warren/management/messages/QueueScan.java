package dev.warren.management.messages;

import dev.warren.broker.backlog.Backlog;
import dev.warren.broker.login.Undecided;
import dev.warren.concurrent.Futures;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request.Browse;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** Reads a queue page by page without consuming, up to where it ended when the scan began. */
public final class QueueScan {
  public static final int PAGE_MESSAGES = 1_000;

  /** Sees a page's messages during the call, and completes with whether to go on. */
  public interface Reader {
    CompletableFuture<Boolean> read(Event.Browsed page);
  }

  private final Backlog backlog;
  private final int pageMessages;
  private final Reader reader;
  private final CompletableFuture<Void> done = new CompletableFuture<>();

  private QueueScan(Backlog backlog, int pageMessages, Reader reader) {
    this.backlog = backlog;
    this.pageMessages = pageMessages;
    this.reader = reader;
  }

  /** Stops at the ends that an earlier page gave, if there are any. */
  public static CompletableFuture<Void> after(
      long id, long[] ends, Backlog backlog, int pageMessages, Reader reader) {
    QueueScan scan = new QueueScan(backlog, pageMessages, reader);
    scan.next(id, ends);
    return scan.done;
  }

  static CompletableFuture<Void> fromTheStart(Backlog backlog, int pageMessages, Reader reader) {
    return after(Browse.FROM_THE_START, new long[0], backlog, pageMessages, reader);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The nested future is composed at once.
  private void next(long afterId, long[] ends) {
    Futures.onFailure(
        Undecided.retry(
            backlog.executor(),
            () ->
                backlog
                    .browse(afterId, pageMessages, ends, this::read)
                    .thenCompose(Function.identity())),
        done::completeExceptionally);
  }

  private CompletableFuture<Boolean> read(Event.Browsed page) {
    List<Delivery> found = page.deliveries().list();
    return reader
        .read(page)
        .thenApply(
            more -> {
              if (more && page.more()) {
                next(found.get(found.size() - 1).messageId(), page.ends());
              } else {
                done.complete(null);
              }
              return more;
            });
  }
}
