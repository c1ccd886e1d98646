package dev.warren.management.rest;

import dev.warren.broker.access.Action;
import dev.warren.broker.client.Session;
import dev.warren.broker.login.Resource;
import dev.warren.broker.topology.Refusals;
import dev.warren.codec.AmqpException;
import dev.warren.codec.BasicProperties;
import dev.warren.codec.Octets;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Json;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import dev.warren.management.messages.MessageJson;
import dev.warren.management.messages.OneShotChannel;
import dev.warren.queues.message.Address;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** Publishes the body of a REST request as a message, and answers after the confirm. */
final class PublishHandler {
  private static final long CONFIRM_SECONDS = 30;

  private final Upload.Budgets arriving;

  PublishHandler(Upload.Budgets arriving) {
    this.arriving = arriving;
  }

  CompletableFuture<Response> toExchange(Request request) {
    String exchange = request.exchangeName("name");
    if (request.vhost().exchange(exchange) == null) {
      throw Refusals.noExchange(request.path("vhost"), exchange);
    }
    String key = Objects.requireNonNullElse(request.query("routing_key"), "");
    boolean mandatory = request.flag("mandatory");
    return publish(request, new Address(exchange, MessageJson.shortText("routing_key", key)))
        .thenApply(
            routed -> {
              if (mandatory && !routed) {
                throw new HttpError(
                    409,
                    "unroutable",
                    "no queue is bound for routing key '" + key + "', so the message was not kept");
              }
              return answer(routed);
            });
  }

  CompletableFuture<Response> toQueue(Request request) {
    // The session checks this too, but by then a 404 would have told which queues exist.
    if (!request.caller().may(request.vhost(), Action.WRITE, Resource.EXCHANGE, "amq.default")) {
      throw HttpError.forbidden(
          "write access to %s refused for user '%s'"
              .formatted(
                  Refusals.exchange(request.path("vhost"), "amq.default"),
                  request.caller().name()));
    }
    String queue = MessagingRoutes.queue(request).name();
    return publish(request, new Address("", Octets.of(queue)))
        .thenApply(
            routed -> {
              if (!routed) {
                throw Refusals.noQueue(request.path("vhost"), queue);
              }
              return answer(true);
            });
  }

  private static Response answer(boolean routed) {
    return Response.json(Json.object().put("routed", routed));
  }

  /** Completes with whether any queue was given the message. */
  private CompletableFuture<Boolean> publish(Request request, Address address) {
    BasicProperties properties = MessageHeaders.read(request.http().headers());
    AtomicBoolean closed = new AtomicBoolean();
    return request
        .inSession(
            session -> {
              OneShotChannel oneShot = oneShot(session);
              oneShot.refuseDuringAlarm();
              return Upload.read(request, arriving)
                  .thenCompose(
                      body ->
                          awaitCapacity(request)
                              .thenComposeAsync(
                                  admitted -> {
                                    // It may have been closed by force while the body arrived.
                                    if (closed.get()) {
                                      throw HttpError.unavailable("the session was closed");
                                    }
                                    CompletableFuture<OneShotChannel.Published> confirm =
                                        oneShot.publish(address, properties, body);
                                    session.flush();
                                    return confirm.orTimeout(CONFIRM_SECONDS, TimeUnit.SECONDS);
                                  },
                                  request.runtime().loop()));
            })
        .whenComplete((outcome, failure) -> closed.set(true))
        .thenApply(
            outcome -> {
              if (outcome == OneShotChannel.Published.REFUSED) {
                throw new HttpError(
                    429,
                    "queue_full",
                    "a queue is at its limit and refused the message; other queues may have taken it");
              }
              return outcome == OneShotChannel.Published.ROUTED;
            });
  }

  private static OneShotChannel oneShot(Session session) {
    try {
      return new OneShotChannel(session);
    } catch (AmqpException tooManyChannels) {
      throw Quota.exceeded(tooManyChannels.detail());
    }
  }

  /** Completes once the shards are not too far behind with what all clients have published. */
  private static CompletableFuture<Void> awaitCapacity(Request request) {
    CompletableFuture<Void> relieved = new CompletableFuture<>();
    request.broker().services().inFlight().whenRelieved(() -> relieved.complete(null));
    return relieved.orTimeout(CONFIRM_SECONDS, TimeUnit.SECONDS);
  }
}
