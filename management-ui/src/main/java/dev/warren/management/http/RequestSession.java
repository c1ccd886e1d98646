package dev.warren.management.http;

import dev.warren.broker.Broker;
import dev.warren.broker.client.Session;
import dev.warren.broker.session.SessionListener;
import dev.warren.codec.AmqpException;
import dev.warren.concurrent.Futures;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A broker session that is opened for one piece of an HTTP request's work, and closed after it. */
final class RequestSession<T extends @Nullable Object> implements SessionListener {
  private final CompletableFuture<T> result = new CompletableFuture<>();
  private @Nullable Session session;

  private RequestSession() {}

  static <T extends @Nullable Object> CompletableFuture<T> run(
      Broker broker,
      Caller caller,
      String vhost,
      ScheduledExecutorService loop,
      Function<Session, CompletableFuture<T>> work) {
    RequestSession<T> listener = new RequestSession<>();
    return CompletableFuture.supplyAsync(
            () -> listener.begin(caller.connect(broker, vhost, loop, listener), work), loop)
        .thenCompose(
            session ->
                listener.result.whenCompleteAsync(
                    (done, failure) -> Futures.logFailure(session.close(false), "close a session"),
                    loop));
  }

  private Session begin(Session opened, Function<Session, CompletableFuture<T>> work) {
    session = opened;
    try {
      Futures.whenDone(
          work.apply(opened),
          (value, failure) -> {
            if (failure == null) {
              result.complete(value);
            } else {
              result.completeExceptionally(failure);
            }
          });
      opened.flush();
    } catch (RuntimeException e) {
      result.completeExceptionally(e);
    }
    return opened;
  }

  @Override
  public boolean isConnection() {
    return false;
  }

  @Override
  public void caughtUp() {
    if (session != null) {
      session.flush();
    }
  }

  @Override
  public void forcedClose(AmqpException reason) {
    result.completeExceptionally(reason);
  }
}
