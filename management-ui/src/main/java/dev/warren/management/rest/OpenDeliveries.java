package dev.warren.management.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.warren.broker.node.Nodes;
import dev.warren.concurrent.Futures;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * The deliveries that this node's HTTP clients have yet to settle. An id is its node's name and a
 * secret, so any node can pass a settlement on to the one that holds the message.
 */
public final class OpenDeliveries {
  private static final String SERVICE = "leases";

  private enum Result {
    SETTLED,
    GONE,
    OF_ANOTHER_QUEUE
  }

  private final Nodes nodes;

  /** Used on the event loop only. */
  private final Map<String, HttpDelivery> byId = new HashMap<>();

  public OpenDeliveries(Nodes nodes, Executor loop) {
    this.nodes = nodes;
    nodes.serve(
        SERVICE,
        call ->
            CompletableFuture.completedFuture(call)
                .thenComposeAsync(bytes -> settleHere(Json.parse(bytes)), loop)
                .thenApply(result -> result.name().getBytes(UTF_8)));
  }

  /**
   * Returns a new id for a delivery, whose timeout starts once it has been written to its client.
   */
  String register(HttpDelivery delivery, CompletableFuture<Boolean> written) {
    String id = prefix(nodes.self()) + UUID.randomUUID();
    byId.put(id, delivery);
    Futures.whenDone(delivery.ended, (done, failure) -> byId.remove(id));
    Futures.onSuccess(
        written,
        whole -> {
          if (whole) {
            delivery.after(delivery.options.timeout(), () -> revoke(id, HttpDelivery::abandon));
          } else {
            revoke(id, HttpDelivery::close);
          }
        });
    return id;
  }

  /** Ends a delivery, unless its settlement is under way. */
  private void revoke(String id, Consumer<HttpDelivery> how) {
    HttpDelivery delivery = byId.remove(id);
    if (delivery != null) {
      how.accept(delivery);
    }
  }

  private static String prefix(String node) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(node.getBytes(UTF_8)) + ".";
  }

  /**
   * Settles the path's delivery on the node that holds it. The caller must be allowed to read the
   * queue.
   */
  CompletableFuture<Response> settle(Request request, Settlement how) {
    String queue = MessagingRoutes.queue(request).name();
    String id = request.path("id");
    String holder =
        nodes.all().stream()
            .map(Nodes.Status::name)
            .filter(node -> id.startsWith(prefix(node)))
            .findAny()
            .orElseThrow(OpenDeliveries::unknown);
    JsonNode call =
        Json.object()
            .put("id", id)
            .put("vhost", request.path("vhost"))
            .put("queue", queue)
            .put("how", how.name());
    return nodes
        .call(holder, SERVICE, Json.bytes(call))
        .orTimeout(ConsumeHandler.QUEUE_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
        .handle(
            (reply, failure) -> {
              if (failure != null) {
                throw HttpError.unavailable(
                    "node "
                        + holder
                        + ", which holds the delivery, did not confirm this; the message may come again");
              }
              return answer(Result.valueOf(new String(reply, UTF_8)));
            });
  }

  private static Response answer(Result result) {
    return switch (result) {
      case SETTLED -> Response.NO_CONTENT;
      case OF_ANOTHER_QUEUE -> throw unknown();
      case GONE ->
          throw new HttpError(
              410,
              "gone",
              "the delivery is not outstanding: it has been settled, or its message has gone back to the queue");
    };
  }

  private static HttpError unknown() {
    return new HttpError(404, "not_found", "that is no x-delivery-id of this queue");
  }

  private CompletableFuture<Result> settleHere(JsonNode call) {
    String id = call.path("id").asText();
    HttpDelivery delivery = byId.get(id);
    if (delivery == null) {
      return CompletableFuture.completedFuture(Result.GONE);
    } else if (!delivery.vhost.equals(call.path("vhost").asText())
        || !delivery.options.queue().equals(call.path("queue").asText())) {
      return CompletableFuture.completedFuture(Result.OF_ANOTHER_QUEUE);
    }
    byId.remove(id);
    delivery.after(ConsumeHandler.QUEUE_TIMEOUT, delivery::close);
    return delivery
        .settle(Settlement.valueOf(call.path("how").asText()))
        .thenApply(done -> Result.SETTLED);
  }
}
