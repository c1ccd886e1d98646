package dev.warren.management.messages;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.access.Action;
import dev.warren.broker.backlog.Backlog;
import dev.warren.broker.json.Fields;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Counts the messages that a job or an erasure would act on, and shows the first few. */
public final class SelectionCount {
  private static final int EXAMPLES = 5;
  private static final int EXAMPLE_BYTES = 200;

  private final Selection selection;
  private final ObjectNode answer = Json.object();
  private final ArrayNode examples = answer.putArray("first");
  private long count;
  private long scanned;

  private SelectionCount(Selection selection) {
    this.selection = selection;
  }

  public static void declare(Routes routes) {
    for (MessageSource source : MessageSource.values()) {
      routes
          .postUnaudited(
              source.path + "/messages/preview",
              Rule.MANAGEMENT.inVhost().needs(Action.READ, "name").orViewer())
          .async(request -> answer(request, source));
    }
  }

  private static CompletableFuture<Response> answer(Request request, MessageSource source) {
    Fields given = request.fields();
    Selection selection =
        given.has("key") ? Selection.ofKey(source.queue(request), given) : Selection.of(given);
    long afterId = Selection.after(given.text("after", ""));
    SelectionCount counter = new SelectionCount(selection);
    return source
        .withBacklog(
            request,
            backlog ->
                QueueScan.after(
                    afterId,
                    selection.ends(),
                    backlog,
                    selection.isAll() ? EXAMPLES : QueueScan.PAGE_MESSAGES,
                    page -> CompletableFuture.completedFuture(counter.read(backlog, page))))
        .thenApplyAsync(done -> Response.json(counter.answer), request.runtime().workers());
  }

  /** Returns whether to go on. */
  private boolean read(Backlog backlog, Event.Browsed page) {
    List<Delivery> found = page.deliveries().list();
    for (Delivery delivery : found) {
      if (selection.includes(backlog, delivery) && ++count <= EXAMPLES) {
        ObjectNode example = MessageJson.write(delivery.message(), EXAMPLE_BYTES, false);
        examples.add(example.without("properties"));
      }
    }
    scanned += found.size();
    // A queue knows its own length, however deep it is.
    boolean more = page.more() && !selection.isAll() && count < selection.size();
    answer
        .put("count", selection.isAll() ? page.total() : count)
        .put("total", page.total())
        .put("until", Selection.until(page.ends()))
        .put("next", more ? Long.toString(found.get(found.size() - 1).messageId()) : null);
    return more && scanned < MessageBrowser.MAX_SCANNED;
  }
}
