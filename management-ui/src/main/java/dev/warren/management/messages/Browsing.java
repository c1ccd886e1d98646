package dev.warren.management.messages;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.client.Backlog;
import dev.warren.broker.message.Message;
import dev.warren.broker.port.Delivery;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.Request.Browse;
import dev.warren.management.http.Answer;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One page of a queue's messages, or of those that a search finds. */
final class Browsing {
  private static final int MOST_ITEMS = 500;
  private static final long MOST_BYTES = 16 << 20;

  /** A search answers after this many, with what it has and where to go on. */
  private static final int MOST_SCANNED = 100_000;

  private final Predicate<Delivery> wanted;
  private final int limit;
  private final int truncate;
  private final List<ObjectNode> items = new ArrayList<>();
  private long bytes;
  private long scanned;
  private @Nullable String next;

  private Browsing(Request request) {
    wanted = Selection.containing(Objects.toString(request.query("search"), ""));
    limit = number(request, "limit", 50, 1, MOST_ITEMS);
    truncate = number(request, "truncate", 50_000, 0, Message.MAX_BODY_BYTES);
  }

  static CompletableFuture<Answer> answer(Request request) {
    Browsing page = new Browsing(request);
    String after = Objects.toString(request.query("after"), "");
    long afterId = after.isEmpty() ? Browse.FROM_THE_START : Selection.id(after);
    int size =
        Objects.toString(request.query("search"), "").isEmpty() ? page.limit : Walk.PAGE_MESSAGES;
    return request
        .inSession(
            session ->
                Walk.after(
                    afterId, session.queues().backlog(request.path("name")), size, page::read))
        .thenApplyAsync(
            done ->
                Answer.json(
                    Json.object().put("next", page.next).set("items", Json.array(page.items))),
            request.web().workers());
  }

  private static int number(Request request, String name, int fallback, int least, int most) {
    String text = Objects.requireNonNullElse(request.query(name), Integer.toString(fallback));
    int value = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : -1;
    if (value < least || value > most) {
      throw HttpError.badRequest("'%s' must be from %d to %d".formatted(name, least, most));
    }
    return value;
  }

  private CompletableFuture<Boolean> read(Event.Seen page) {
    List<Delivery> found = page.deliveries().list();
    next = null;
    for (int i = 0; i < found.size() && hasRoom(); i++) {
      Delivery delivery = found.get(i);
      scanned++;
      next = page.more() || i + 1 < found.size() ? Long.toString(delivery.messageId()) : null;
      if (wanted.test(delivery)) {
        add(delivery, page.states().get(i));
      }
    }
    return CompletableFuture.completedFuture(hasRoom());
  }

  private boolean hasRoom() {
    return items.size() < limit && bytes < MOST_BYTES && scanned < MOST_SCANNED;
  }

  private void add(Delivery delivery, Event.State state) {
    Message message = delivery.message();
    bytes += message.propertiesSize() + Math.min(truncate, message.bodySize());
    items.add(
        MessageJson.write(message, truncate, false)
            .put("id", Long.toString(delivery.messageId()))
            .put("state", state.name().toLowerCase(Locale.ROOT))
            .put("published_at", message.timeMs())
            .put("redelivered", delivery.redelivered())
            .put("delivery_count", delivery.failures())
            .put("origin_queue", Backlog.originOf(message)));
  }
}
