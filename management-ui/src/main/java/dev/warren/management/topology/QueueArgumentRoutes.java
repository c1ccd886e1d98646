package dev.warren.management.topology;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.access.Action;
import dev.warren.broker.json.Fields;
import dev.warren.codec.FieldTable;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Changes a queue's arguments in place. */
final class QueueArgumentRoutes {
  private static final String ACTION = "queue.change";

  private QueueArgumentRoutes() {}

  static void declare(Routes routes) {
    Rule configure = Rule.MANAGEMENT.inVhost().needs(Action.CONFIGURE, "name");
    String queue = "/api/queues/:vhost/:name";
    routes.patch(queue, configure, ACTION).async(QueueArgumentRoutes::change);
    // Some clients, the JDK's HttpURLConnection among them, cannot send a PATCH.
    routes.post(queue + "/arguments", configure, ACTION).async(QueueArgumentRoutes::change);
  }

  /** As in a JSON merge patch, null removes an argument and those that are left out stay. */
  private static CompletableFuture<Response> change(Request request) {
    String name = request.queue().name();
    JsonNode body = request.json();
    if (!(Fields.of(body).required("arguments") instanceof ObjectNode given)) {
      throw HttpError.badRequest("'arguments' must be an object");
    } else if (body.size() > 1) {
      throw HttpError.badRequest("only a queue's 'arguments' can be changed");
    }
    Set<String> removed =
        given
            .propertyStream()
            .filter(each -> each.getValue().isNull())
            .map(Map.Entry::getKey)
            .collect(Collectors.toSet());
    FieldTable set = Fields.of(given.deepCopy().removeNulls()).toTable();
    request.auditAs(name + " " + given);
    return request
        .inSession(session -> session.queues().changeArguments(name, set, removed))
        .thenApply(done -> Response.NO_CONTENT);
  }
}
