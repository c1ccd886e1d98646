package dev.warren.federation.mesh;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.backlog.Backlog;
import dev.warren.broker.session.SessionContext;
import dev.warren.broker.topology.Queue;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.concurrent.Futures;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Request;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Counts one mesh peer's events by reading the parked queue, so that the count follows redrives and
 * deletes.
 */
final class ParkedEventCounter {
  private static final Logger LOG = LoggerFactory.getLogger(ParkedEventCounter.class);
  private static final int PAGE_MESSAGES = 1_000;
  private static final int MAX_REASON_LENGTH = 500;
  private static final long MIN_PAUSE_MS = 250;
  private static final long MAX_PAUSE_MS = 60_000;

  /** A long queue that keeps changing is read for no more than a twentieth of the time. */
  private static final int PAUSE_FACTOR = 20;

  /** A fingerprint that differs after any change of the queue. */
  private record Version(long queueId, String shard, long total, String ends) {}

  private final SessionContext session;
  private final String site;
  private ParkedEvents latest = ParkedEvents.NONE;
  private @Nullable Version counted;
  private boolean counting;
  private long nextCountMs;

  ParkedEventCounter(SessionContext session, String site) {
    this.session = session;
    this.site = site;
  }

  /** Returns the last count, and starts another if one is due. */
  ParkedEvents recent() {
    Queue queue = session.vhost.queue(QueueDefinition.PARKED_QUEUE);
    long startMs = session.services.clock().millis();
    if (queue == null) {
      latest = ParkedEvents.NONE;
    } else if (!counting && startMs >= nextCountMs) {
      counting = true;
      Backlog backlog = new Backlog(session, queue);
      Futures.whenDone(
          backlog
              .browse(
                  Request.Browse.FROM_THE_START,
                  1,
                  new long[0],
                  seen ->
                      new Version(
                          queue.id(),
                          queue.definition().shard(),
                          seen.total(),
                          Arrays.toString(seen.ends())))
              .thenCompose(
                  version ->
                      version.equals(counted) ? completedFuture(null) : count(backlog, version)),
          (done, failure) -> finished(startMs, failure));
    }
    return latest;
  }

  private void finished(long startMs, @Nullable Throwable failure) {
    if (failure != null) {
      LOG.debug("The parked events of site '{}' will be counted again", site, failure);
    }
    long nowMs = session.services.clock().millis();
    nextCountMs =
        nowMs + Math.max(MIN_PAUSE_MS, Math.min(MAX_PAUSE_MS, PAUSE_FACTOR * (nowMs - startMs)));
    counting = false;
  }

  private CompletableFuture<Void> count(Backlog backlog, Version version) {
    return countAfter(backlog, Request.Browse.FROM_THE_START, new long[0], ParkedEvents.NONE)
        .thenAccept(
            sum -> {
              latest = sum;
              counted = version;
            });
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The nested future is composed at once.
  private CompletableFuture<ParkedEvents> countAfter(
      Backlog backlog, long id, long[] ends, ParkedEvents before) {
    return backlog
        .browse(
            id,
            PAGE_MESSAGES,
            ends,
            page -> {
              List<Delivery> found = page.deliveries().list();
              ParkedEvents sum = add(before, found);
              return page.more()
                  ? countAfter(backlog, found.get(found.size() - 1).messageId(), page.ends(), sum)
                  : completedFuture(sum);
            })
        .thenComposeAsync(Function.identity(), session.executor);
  }

  private ParkedEvents add(ParkedEvents before, List<Delivery> page) {
    List<Delivery> ofPeer =
        page.stream()
            .filter(
                each ->
                    FieldValue.of(site).equals(each.message().properties().header("x-parked-site")))
            .toList();
    if (ofPeer.isEmpty()) {
      return before;
    }
    FieldTable headers = ofPeer.get(ofPeer.size() - 1).message().properties().headers();
    String reason =
        "contract '%s' at %s: %s"
            .formatted(
                headers.text("x-parked-by"),
                headers.text("x-parked-path"),
                headers.text("x-parked-error"));
    return new ParkedEvents(
        before.count() + ofPeer.size(),
        reason.substring(0, Math.min(reason.length(), MAX_REASON_LENGTH)));
  }
}
