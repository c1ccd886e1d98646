package dev.warren.management.rest;

import dev.warren.broker.pressure.MemoryBudget;
import dev.warren.concurrent.Futures;
import dev.warren.management.http.HttpError;
import dev.warren.management.http.Request;
import dev.warren.management.http.Response;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;

/** Answers a REST request to consume with one message. Used on the event loop only. */
final class ConsumeHandler {
  /** How long the queue may take to answer, as when it is choosing a leader. */
  static final Duration QUEUE_TIMEOUT = Duration.ofSeconds(30);

  private final OpenDeliveries openDeliveries;
  private final MemoryBudget leaving;

  /** Waiters may take half of HTTP's connections, so that acks and operators always get through. */
  private final Quota waiters;

  private final Quota unacknowledged = new Quota("unacknowledged deliveries", 2_000, 10_000);

  ConsumeHandler(OpenDeliveries openDeliveries, MemoryBudget leaving, int maxConnections) {
    int half = Math.max(1, maxConnections / 2);
    this.waiters = new Quota("waiting requests", Math.max(1, half / 2), half);
    this.openDeliveries = openDeliveries;
    this.leaving = leaving;
  }

  CompletableFuture<Response> consume(Request request) {
    ConsumeRequest options = ConsumeRequest.of(request);
    String user = request.caller().principal().id();
    if (!options.maxWait().isZero()) {
      waiters.hold(user, request.answered());
    }
    HttpDelivery delivery = new HttpDelivery(request, options);
    CompletableFuture<Response> answer =
        CompletableFuture.completedFuture(delivery)
            .thenCompose(
                same -> {
                  if (options.acknowledged()) {
                    unacknowledged.hold(user, delivery.ended);
                  }
                  return delivery.take();
                })
            .thenCompose(
                found ->
                    found.isPresent()
                        ? handOver(request, delivery, found.get())
                        : CompletableFuture.completedFuture(Response.NO_CONTENT));
    request.onHangUp(delivery::close);
    delivery.after(
        options.maxWait().plus(QUEUE_TIMEOUT),
        () -> {
          if (!answer.isDone()) {
            delivery.fail(new TimeoutException());
          }
        });
    Futures.logFailure(
        request.answered().thenRun(delivery::releaseBody), "release a delivered body");
    return answer.whenComplete(
        (given, failure) -> {
          if (failure != null || given.status() != 200) {
            delivery.close();
          }
        });
  }

  private CompletableFuture<Response> handOver(
      Request request, HttpDelivery delivery, HttpDelivery.HttpMessage taken) {
    reserve(request, taken.body().readableBytes());
    Response answer =
        new Response(200, taken.headers(), taken.body())
            // This is the console's origin, and the body and its type are a publisher's.
            .with("content-security-policy", "sandbox; default-src 'none'; frame-ancestors 'none'")
            .with("content-disposition", "attachment");
    if (!delivery.options.acknowledged()) {
      return delivery.settle(Settlement.ACK).thenApply(removed -> answer);
    }
    return CompletableFuture.completedFuture(
        answer.with("x-delivery-id", openDeliveries.register(delivery, request.answered())));
  }

  /**
   * Reserves memory for a large body, which stays until its client has read it if it came from
   * another node.
   */
  private void reserve(Request request, int size) {
    if (size <= Upload.SMALL_BYTES) {
      return;
    }
    long bytes = Math.min(size, leaving.limit());
    if (!leaving.tryReserve(bytes)) {
      throw HttpError.unavailable("too many large messages are being read at once");
    }
    Futures.logFailure(
        request.answered().thenRun(() -> leaving.release(bytes)), "release a delivered body");
  }
}
