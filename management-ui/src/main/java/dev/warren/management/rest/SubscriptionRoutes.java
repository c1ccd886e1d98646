package dev.warren.management.rest;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.json.TableJson;
import dev.warren.broker.topology.Binding;
import dev.warren.broker.topology.Exchange;
import dev.warren.broker.topology.Refusals;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.codec.FieldTable;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.messages.MessageJson;
import dev.warren.management.topology.BindingRoutes;
import java.util.Comparator;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;

/** Lists, adds and removes a queue's bindings for REST clients, who know them as subscriptions. */
final class SubscriptionRoutes {
  private static final String DEFAULT_EXCHANGE = "amq.topic";

  private SubscriptionRoutes() {}

  static CompletableFuture<Response> list(Request request) {
    String queue = MessagingRoutes.queue(request).name();
    VirtualHost vhost = request.vhost();
    return CompletableFuture.supplyAsync(
        () ->
            Response.json(
                Json.array(
                    vhost.exchanges().stream()
                        .flatMap(exchange -> exchange.bindings().stream())
                        .filter(binding -> binding.toQueue() && binding.destination().equals(queue))
                        .sorted(Comparator.comparing(Binding::source).thenComparing(Binding::key))
                        .map(SubscriptionRoutes::json)
                        .toList())),
        request.runtime().workers());
  }

  private static ObjectNode json(Binding binding) {
    ObjectNode json = Json.object().put("exchange", binding.source()).put("topic", binding.key());
    if (!binding.arguments().isEmpty()) {
      json.set("arguments", TableJson.write(binding.arguments()));
    }
    return json;
  }

  static CompletableFuture<Response> add(Request request) {
    Binding binding = binding(request);
    boolean existed = exists(request, binding);
    return BindingRoutes.add(request, binding).thenApply(done -> Response.stored(existed));
  }

  static CompletableFuture<Response> remove(Request request) {
    Binding binding = binding(request);
    boolean existed = exists(request, binding);
    // The session is asked in any case, so that only those who may unbind learn what is bound.
    return BindingRoutes.remove(request, binding)
        .thenApply(
            done -> {
              if (!existed) {
                throw new HttpError(
                    404, "not_found", "no subscription from " + BindingRoutes.describe(binding));
              }
              return Response.NO_CONTENT;
            });
  }

  private static Binding binding(Request request) {
    String given = Objects.requireNonNullElse(request.query("exchange"), DEFAULT_EXCHANGE);
    if (given.contains("\n") || given.contains("\r")) {
      // The session would drop them, and so change another binding than the one that is looked up.
      throw Refusals.noExchange(request.path("vhost"), given);
    }
    Binding binding =
        new Binding(
            request.path("vhost"),
            given.equals("amq.default") ? "" : given,
            MessagingRoutes.queue(request).name(),
            true,
            MessageJson.shortText("topic", request.path("topic")).text(),
            FieldTable.EMPTY);
    request.auditAs(BindingRoutes.describe(binding));
    return binding;
  }

  private static boolean exists(Request request, Binding binding) {
    Exchange exchange = request.vhost().exchange(binding.source());
    return exchange != null && exchange.bindings().contains(binding);
  }
}
