package dev.warren.management.messages;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.warren.broker.access.Action;
import dev.warren.broker.declaring.Queues;
import dev.warren.broker.json.Fields;
import dev.warren.codec.BasicProperties;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.http.Routes;
import dev.warren.management.http.Rule;
import dev.warren.queues.message.Address;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;

/** Declares the API routes that publish, get and browse messages, and purge and pause queues. */
public final class MessageRoutes {
  private static final String QUEUE = MessageSource.QUEUE.path;

  private MessageRoutes() {}

  public static void declare(Routes routes) {
    AtomicLong heldBytes = new AtomicLong();
    Rule inVhost = Rule.MANAGEMENT.inVhost();
    Rule reader = inVhost.needs(Action.READ, "name");
    Rule configurer = inVhost.needs(Action.CONFIGURE, "name");
    routes
        .postUnaudited("/api/exchanges/:vhost/:name/publish", inVhost.needs(Action.WRITE, "name"))
        .async(MessageRoutes::publish);
    routes
        .post(QUEUE + "/get", reader, "queue.take")
        .auditedByHandler()
        .async(request -> MessageFetcher.answer(request, heldBytes));
    for (MessageSource source : MessageSource.values()) {
      routes
          .get(source.path + "/messages", reader)
          .async(request -> MessageBrowser.answer(request, source, heldBytes));
    }
    routes
        .delete(QUEUE + "/contents", reader, "queue.purge")
        .async(request -> act(request, (queues, name) -> queues.purge(name)));
    routes
        .delete(QUEUE + "/reserved", configurer, "queue.release")
        .async(request -> act(request, Queues::releaseReserved));
    routes
        .put(QUEUE + "/pause", configurer, "queue.pause")
        .async(request -> act(request, (queues, name) -> queues.setPaused(name, true)));
    routes
        .delete(QUEUE + "/pause", configurer, "queue.resume")
        .async(request -> act(request, (queues, name) -> queues.setPaused(name, false)));
  }

  private static CompletableFuture<Response> act(
      Request request, BiFunction<Queues, String, CompletableFuture<?>> action) {
    String name = request.queue().name();
    return request.atQueue(
        session -> action.apply(session.queues(), name).thenApply(done -> Response.NO_CONTENT));
  }

  private static CompletableFuture<Response> publish(Request request) {
    String exchange = request.exchange().name();
    JsonNode json = request.json();
    // The payload may be far larger than fields may.
    JsonNode payload = json instanceof ObjectNode object ? object.remove("payload") : null;
    Fields given = Fields.of(json);
    if (payload == null || !payload.isTextual()) {
      throw HttpError.badRequest("'payload' must be text");
    }
    byte[] body = decode(payload.textValue(), given.text("payload_encoding"));
    Address address =
        new Address(exchange, MessageJson.shortText("routing_key", given.text("routing_key")));
    BasicProperties properties = MessageJson.read(given.object("properties"));
    return request
        .inSession(session -> new OneShotChannel(session).publish(address, properties, body))
        .thenApply(
            outcome -> {
              if (outcome == OneShotChannel.Published.REFUSED) {
                throw HttpError.badRequest("Unable to publish message. Check queue limits.");
              }
              return Response.json(
                  Json.object().put("routed", outcome == OneShotChannel.Published.ROUTED));
            });
  }

  private static byte[] decode(String payload, String encoding) {
    try {
      return switch (encoding) {
        case "string" -> payload.getBytes(StandardCharsets.UTF_8);
        case "base64" -> Base64.getDecoder().decode(payload.replaceAll("\\s", ""));
        default -> throw HttpError.badRequest("'payload_encoding' must be string or base64");
      };
    } catch (IllegalArgumentException e) {
      throw HttpError.badRequest("'payload' is not base64");
    }
  }
}
