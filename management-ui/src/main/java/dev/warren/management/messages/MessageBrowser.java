package dev.warren.management.messages;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.backlog.Backlog;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.queues.message.Message;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Serves one page of a queue's messages, or of those that a search finds, without consuming them.
 */
final class MessageBrowser {
  private static final int MAX_ITEMS = 500;
  private static final long MAX_BYTES = 16 << 20;

  /** A search answers after this many, with what it has and where to go on. */
  static final int MAX_SCANNED = 100_000;

  private final MessageSource source;
  private final @Nullable Search search;
  private final int limit;
  private final int truncate;
  private final MessagePage page;
  private long scanned;
  private @Nullable String next;

  private MessageBrowser(Request request, MessageSource source, AtomicLong heldBytes) {
    this.source = source;
    page = new MessagePage(request, heldBytes, MAX_BYTES);
    String text = Objects.toString(request.query("search"), "");
    search = text.isEmpty() ? null : new Search(text);
    limit = (int) request.number("limit", 50, 1, MAX_ITEMS);
    truncate = (int) request.number("truncate", 50_000, 0, Message.MAX_BODY_BYTES);
  }

  static CompletableFuture<Response> answer(
      Request request, MessageSource source, AtomicLong heldBytes) {
    MessageBrowser page = new MessageBrowser(request, source, heldBytes);
    long afterId = Selection.after(Objects.toString(request.query("after"), ""));
    int size = page.search == null ? page.limit : QueueScan.PAGE_MESSAGES;
    return source
        .withBacklog(
            request,
            backlog ->
                QueueScan.after(
                    afterId, new long[0], backlog, size, seen -> page.read(backlog, seen)))
        .thenApplyAsync(
            done ->
                Response.json(Json.object().put("next", page.next).set("items", page.page.items())),
            request.runtime().workers());
  }

  private CompletableFuture<Boolean> read(Backlog backlog, Event.Browsed page) {
    List<Delivery> found = page.deliveries().list();
    next = null;
    for (int i = 0; i < found.size() && hasRoom(); i++) {
      Delivery delivery = found.get(i);
      scanned++;
      next = page.more() || i + 1 < found.size() ? Long.toString(delivery.messageId()) : null;
      Search.Match match = search == null ? null : search.in(delivery.message());
      if (search == null || match != null) {
        add(backlog.idOf(delivery), delivery, page.states().get(i), match);
      }
    }
    return CompletableFuture.completedFuture(hasRoom());
  }

  private boolean hasRoom() {
    return page.wantsMore(limit) && scanned < MAX_SCANNED;
  }

  private void add(
      String id, Delivery delivery, Event.MessageState state, Search.@Nullable Match match) {
    Message message = delivery.message();
    page.requireRoom();
    ObjectNode item =
        MessageJson.write(message, truncate, false)
            .put("id", id)
            .put("state", state.name().toLowerCase(Locale.ROOT))
            .put("published_at", message.timeMs())
            .put("redelivered", delivery.redelivered())
            .put("delivery_count", delivery.failures())
            .put("origin_queue", Backlog.originOf(message));
    if (source == MessageSource.DELAYED_EXCHANGE) {
      item.put("due_at", message.timeMs() + Message.delayMs(message.properties()));
    }
    if (match != null) {
      item.putObject("found").put("in", match.place()).put("text", match.excerpt());
    }
    page.add(item);
  }
}
