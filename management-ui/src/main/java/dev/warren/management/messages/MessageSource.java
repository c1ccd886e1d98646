package dev.warren.management.messages;

import dev.warren.broker.backlog.Backlog;
import dev.warren.broker.client.Session;
import dev.warren.broker.topology.Queue;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Request;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Where the messages lie that a request browses or acts on. */
enum MessageSource {
  QUEUE("/api/queues/:vhost/:name"),
  DELAYED_EXCHANGE("/api/exchanges/:vhost/:name");

  final String path;

  MessageSource(String path) {
    this.path = path;
  }

  /** The queue that holds them, which for an exchange is a hidden one. */
  Queue queue(Request request) {
    if (this == QUEUE) {
      return request.queue();
    }
    Queue waiting = request.exchange().delayQueue();
    if (waiting == null) {
      throw HttpError.badRequest("only an exchange of type x-delayed-message holds messages");
    }
    return waiting;
  }

  Backlog backlog(Request request, Session session) {
    return this == QUEUE
        ? session.backlog(request.path("name"))
        : session.delayed(request.path("name"));
  }

  /** Does some work on the messages as the caller. It is 503 if their queue is down. */
  <T extends @Nullable Object> CompletableFuture<T> withBacklog(
      Request request, Function<Backlog, CompletableFuture<T>> work) {
    return request.atQueue(queue(request), session -> work.apply(backlog(request, session)));
  }
}
