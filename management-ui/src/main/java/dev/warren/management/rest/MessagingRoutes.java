package dev.warren.management.rest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.warren.broker.access.Action;
import dev.warren.broker.login.ProviderUnavailable;
import dev.warren.broker.login.Undecided;
import dev.warren.broker.pressure.MemoryBudget;
import dev.warren.broker.pressure.MemoryShares;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Refusals;
import dev.warren.codec.AmqpException;
import dev.warren.concurrent.Futures;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.ManagementOptions;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Restriction;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.queues.definition.QueueDefinition;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Declares the REST messaging routes under {@code /messaging}, as {@code openapi.yaml} describes
 * them.
 */
public final class MessagingRoutes {
  private static final String QUEUE = "/messaging/:vhost/queues/:name";
  private static final String RETRY_SECONDS = "1";

  /** The memory for large bodies on their way in. Those on their way out get as much again. */
  private static final long BODY_BYTES = Math.min(256 << 20, MemoryShares.DIRECT_BYTES / 16);

  private MessagingRoutes() {}

  public static void declare(
      Routes routes, OpenDeliveries openDeliveries, ManagementOptions options) {
    Rule reader = Rule.MESSAGING.needs(Action.READ, "name");
    Rule writer = Rule.MESSAGING.needs(Action.WRITE, "name");
    PublishHandler publisher = new PublishHandler(new Upload.Budgets(BODY_BYTES));
    ConsumeHandler consumer =
        new ConsumeHandler(openDeliveries, new MemoryBudget(BODY_BYTES), options.maxConnections());
    routes
        .get(
            "/messaging/openapi.yaml",
            options.restricts(Restriction.ANONYMOUS_API_REFERENCE) ? Rule.MESSAGING : Rule.ANYONE)
        .blocking(request -> description(options.pathPrefix()));
    routes
        .postUnaudited("/messaging/:vhost/exchanges/:name/messages", writer)
        .streaming(explained(publisher::toExchange));
    routes
        .postUnaudited(QUEUE + "/messages", Rule.MESSAGING)
        .streaming(explained(publisher::toQueue));
    routes.postUnaudited(QUEUE + "/consume", reader).async(explained(consumer::consume));
    routes
        .postUnaudited(QUEUE + "/messages/:id/ack", reader)
        .async(explained(request -> openDeliveries.settle(request, Settlement.ACK)));
    routes
        .postUnaudited(QUEUE + "/messages/:id/nack", reader)
        .async(explained(request -> openDeliveries.settle(request, nack(request))));
    routes.get(QUEUE + "/subscriptions", reader).async(explained(SubscriptionRoutes::list));
    routes
        .put(QUEUE + "/subscriptions/:topic", writer, "binding.put")
        .async(explained(SubscriptionRoutes::add));
    routes
        .delete(QUEUE + "/subscriptions/:topic", writer, "binding.delete")
        .async(explained(SubscriptionRoutes::remove));
  }

  private static Settlement nack(Request request) {
    return request.query("requeue") == null || request.flag("requeue")
        ? Settlement.REQUEUE
        : Settlement.REJECT;
  }

  /** The path's queue, or a 404 that names it. */
  static Queue queue(Request request) {
    Queue queue = request.vhost().queue(request.path("name"));
    if (queue == null || queue.definition().role() != QueueDefinition.Role.ORDINARY) {
      throw Refusals.noQueue(request.path("vhost"), request.path("name"));
    }
    return queue;
  }

  /** Gives a handler's failures the statuses that an application can act on. */
  private static Function<Request, CompletableFuture<Response>> explained(
      Function<Request, CompletableFuture<Response>> handler) {
    return request ->
        Undecided.retry(request.runtime().loop(), () -> handler.apply(request))
            .exceptionally(
                failure -> {
                  Response answer = error(failure).answer();
                  boolean passing = answer.status() == 429 || answer.status() == 503;
                  return passing ? answer.with("retry-after", RETRY_SECONDS) : answer;
                });
  }

  private static HttpError error(Throwable failure) {
    if (Futures.cause(failure) instanceof AmqpException refusal
        && !(refusal instanceof ProviderUnavailable)) {
      return switch (refusal.code()) {
        case ACCESS_REFUSED -> HttpError.forbidden(refusal.detail());
        case RESOURCE_LOCKED -> new HttpError(409, "locked", refusal.detail());
        // The rule has let the user in, so it is the node that takes no clients.
        case NOT_ALLOWED -> HttpError.unavailable(refusal.detail());
        default -> HttpError.of(refusal);
      };
    }
    return HttpError.of(failure);
  }

  private static Response description(String pathPrefix) {
    try (InputStream in = MessagingRoutes.class.getResourceAsStream("openapi.yaml")) {
      String text = new String(HttpError.found(in).readAllBytes(), UTF_8);
      String served =
          pathPrefix.isEmpty() ? text : text.replace("- url: /\n", "- url: " + pathPrefix + "\n");
      return Response.bytes(200, "application/yaml", served.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
