package dev.warren.management.messages;

import dev.warren.broker.client.Session;
import dev.warren.broker.json.Fields;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.WholeNumber;
import dev.warren.queues.message.Message;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Serves the {@code get} route of RabbitMQ's API. With requeue it only peeks, so it never counts as
 * a delivery.
 */
final class MessageFetcher {
  /** The answer ends with the message that takes it past this. */
  private static final long MAX_BYTES = 64 << 20;

  private static final int MAX_MESSAGES = 10_000;
  private static final List<String> MODES =
      List.of(
          "ack_requeue_true", "reject_requeue_true", "ack_requeue_false", "reject_requeue_false");

  private final String queue;
  private final String mode;
  private final long count;
  private final int truncate;
  private final boolean base64;
  private final MessagePage taken;
  private long passed;

  private MessageFetcher(Request request, AtomicLong heldBytes) {
    taken = new MessagePage(request, heldBytes, MAX_BYTES);
    Fields given = request.fields();
    queue = request.path("name");
    mode = given.text("ackmode");
    String encoding = given.text("encoding");
    if (!MODES.contains(mode) || !List.of("auto", "base64").contains(encoding)) {
      throw HttpError.badRequest(
          "'ackmode' must be one of "
              + String.join(", ", MODES)
              + ", and 'encoding' auto or base64");
    }
    count = Math.min(number(given, "count"), MAX_MESSAGES);
    truncate =
        (int)
            Math.min(
                given.has("truncate") ? number(given, "truncate") : Integer.MAX_VALUE,
                Integer.MAX_VALUE);
    base64 = encoding.equals("base64");
  }

  /** RabbitMQ's own console sends numbers as text. */
  private static long number(Fields given, String key) {
    return WholeNumber.parse(key, given.required(key).asText(), 0, Long.MAX_VALUE);
  }

  static CompletableFuture<Response> answer(Request request, AtomicLong heldBytes) {
    request.queue();
    MessageFetcher fetcher = new MessageFetcher(request, heldBytes);
    boolean peeks = fetcher.mode.endsWith("true");
    if (peeks) {
      request.auditAs(null);
    }
    return (peeks
            ? request.atQueue(fetcher::peek)
            : request.auditBeginning().thenCompose(noted -> request.atQueue(fetcher::take)))
        .thenApplyAsync(done -> Response.json(fetcher.taken.items()), request.runtime().workers());
  }

  private boolean wantsMore() {
    return taken.wantsMore(count);
  }

  private void add(Message message, boolean redelivered, long left) {
    taken.add(
        MessageJson.write(message, truncate, base64)
            .put("redelivered", redelivered)
            .put("message_count", left));
  }

  private CompletableFuture<Void> peek(Session session) {
    int size = (int) Math.min(QueueScan.PAGE_MESSAGES, Math.max(count, 100));
    return QueueScan.fromTheStart(
        session.backlog(queue),
        size,
        page -> {
          List<Delivery> found = page.deliveries().list();
          for (int i = 0; i < found.size() && wantsMore(); i++) {
            if (page.states().get(i) != Event.MessageState.UNACKED) {
              taken.requireRoom();
              add(
                  found.get(i).message(),
                  found.get(i).redelivered(),
                  Math.max(0, page.ready() - ++passed));
            }
          }
          return CompletableFuture.completedFuture(wantsMore());
        });
  }

  private CompletableFuture<Void> take(Session session) {
    taken.requireRoom();
    OneShotChannel oneShot = new OneShotChannel(session);
    return takeMore(session, oneShot)
        .thenRun(
            () -> {
              if (mode.startsWith("ack")) {
                oneShot.channel().ack(0, true);
              } else {
                oneShot.channel().nack(0, true, false);
              }
            });
  }

  private CompletableFuture<Void> takeMore(Session session, OneShotChannel oneShot) {
    session.deliveriesSent();
    return wantsMore()
        ? oneShot
            .get(queue, (tag, redelivered, message, ready) -> add(message, redelivered, ready))
            .thenCompose(
                found ->
                    found ? takeMore(session, oneShot) : CompletableFuture.completedFuture(null))
        : CompletableFuture.completedFuture(null);
  }
}
