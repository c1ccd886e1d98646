package dev.warren.management.messages;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.access.Action;
import dev.warren.broker.client.Backlog;
import dev.warren.broker.definitions.Fields;
import dev.warren.broker.port.Delivery;
import dev.warren.broker.port.Event;
import dev.warren.management.http.Answer;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Counts the messages that a job or an erasure would act on, and shows the first few. */
public final class Counting {
  private static final int EXAMPLES = 5;
  private static final int EXAMPLE_BYTES = 200;

  private final Selection selection;
  private final ObjectNode answer = Json.object();
  private final ArrayNode examples = answer.putArray("first");
  private long count;
  private long scanned;

  private Counting(Selection selection) {
    this.selection = selection;
  }

  public static void declare(Routes routes) {
    routes
        .postUnaudited(
            "/api/queues/:vhost/:name/messages/preview",
            Rule.MANAGEMENT.inVhost().needs(Action.READ, "name").orViewer())
        .async(Counting::answer);
  }

  private static CompletableFuture<Answer> answer(Request request) {
    Fields given = request.fields();
    Selection selection =
        given.has("key") ? Selection.ofKey(request.queue(), given) : Selection.of(given);
    long afterId = Selection.after(given.text("after", ""));
    Counting counting = new Counting(selection);
    return request
        .atQueue(
            session -> {
              Backlog backlog = session.queues().backlog(request.path("name"));
              return Walk.after(
                  afterId,
                  selection.ends(),
                  backlog,
                  selection.isAll() ? EXAMPLES : Walk.PAGE_MESSAGES,
                  page -> CompletableFuture.completedFuture(counting.read(backlog, page)));
            })
        .thenApplyAsync(done -> Answer.json(counting.answer), request.web().workers());
  }

  /** Returns whether to go on. */
  private boolean read(Backlog backlog, Event.Seen page) {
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
    return more && scanned < Browsing.MOST_SCANNED;
  }
}
