package dev.warren.federation.webhook;

import dev.warren.concurrent.Futures;
import dev.warren.federation.endpoint.Failures;
import dev.warren.federation.http.HttpBodies;
import io.netty.buffer.Unpooled;
import io.netty.handler.ssl.NotSslRecordException;
import io.vertx.core.Context;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP request of a webhook, of whose response only the status counts. An error never quotes
 * the server, which may echo the request's secrets.
 */
final class HttpCall {
  // A body is read only so that its connection can be used again, and so not for long.
  private static final int MAX_BODY_BYTES = 64 << 10;
  private static final long MAX_BODY_MS = 1_000;

  private final Context context;
  private final CompletableFuture<Void> outcome = new CompletableFuture<>();
  private long timer;
  private @Nullable HttpClientRequest request;
  private boolean written;
  private int status;
  private long bodyBytes;

  HttpCall(Context context) {
    this.context = context;
  }

  /** Completes after a 2xx, and otherwise fails with the reason. */
  CompletableFuture<Void> outcome() {
    return outcome;
  }

  boolean wasUnauthorized() {
    return status == 401;
  }

  /** Call this first. It and all that follows belong to the context. */
  void begin(long timeoutMs) {
    timer = context.owner().setTimer(timeoutMs, due -> abort("no answer in " + timeoutMs + " ms"));
  }

  void failToConnect(Throwable failure) {
    Throwable cause = failure;
    while (cause instanceof SSLException && cause.getCause() != null) {
      cause = cause.getCause();
    }
    String reason =
        cause instanceof NotSslRecordException ? "it does not speak TLS" : Failures.describe(cause);
    end((failure instanceof SSLException ? "TLS failed: " : "cannot connect: ") + reason);
  }

  void send(HttpClientRequest connected, byte[] body) {
    request = connected;
    connected.exceptionHandler(failure -> broke());
    connected.response().onComplete(this::read, failure -> broke());
    if (outcome.isDone()) {
      Futures.logExpectedFailure(connected.reset().toCompletionStage(), "close a connection");
    } else {
      HttpBodies.send(connected, connected.headers(), Unpooled.wrappedBuffer(body))
          .onSuccess(done -> written = true);
    }
  }

  private void read(HttpClientResponse response) {
    status = response.statusCode();
    context.owner().cancelTimer(timer);
    timer = context.owner().setTimer(MAX_BODY_MS, due -> abort(""));
    response
        .exceptionHandler(failure -> broke())
        .handler(
            chunk -> {
              bodyBytes += chunk.length();
              if (bodyBytes > MAX_BODY_BYTES) {
                abort("");
              }
            })
        .endHandler(
            done -> {
              // After an early answer, the rest of the request would keep the connection busy.
              // After a 101, the connection no longer speaks HTTP.
              if (written && status >= 200) {
                end("");
              } else {
                abort("");
              }
            });
  }

  private void broke() {
    abort("the connection ended without a valid HTTP answer");
  }

  private void abort(String unanswered) {
    boolean open = !outcome.isDone();
    end(unanswered);
    if (open && request != null) {
      Futures.logExpectedFailure(
          request.connection().close().toCompletionStage(), "close a connection");
    }
  }

  /** The reason counts only if no status has come. */
  private void end(String unanswered) {
    context.owner().cancelTimer(timer);
    if (status / 100 == 2) {
      outcome.complete(null);
    } else {
      String note = status / 100 == 3 ? ", and redirects are not followed" : "";
      outcome.completeExceptionally(
          new IOException(status == 0 ? unanswered : "the endpoint answered " + status + note));
    }
  }
}
