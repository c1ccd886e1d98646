package dev.warren.management.http;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Reads HTTP request bodies into memory, within limits and whatever type they claim. Used on the
 * event loop only.
 */
final class BodyReader {
  /** Enough for a login, which is all that an anonymous client may send. */
  private static final int ANONYMOUS_BYTES = 4 << 10;

  private static final long TOTAL_BYTES = 64 << 20;
  private static final long ARRIVAL_SECONDS = 120;

  private final int maxBytes;
  private long heldBytes;

  BodyReader(int maxBytes) {
    this.maxBytes = maxBytes;
  }

  CompletableFuture<byte[]> read(RoutingContext context, boolean anonymous) {
    HttpServerRequest http = context.request();
    if (!hasBody(http)) {
      http.resume();
      return CompletableFuture.completedFuture(new byte[0]);
    }
    int limit = anonymous ? ANONYMOUS_BYTES : maxBytes;
    String declared = http.getHeader("content-length");
    if (declared != null && Long.parseLong(declared) > limit) {
      throw tooLarge(limit);
    } else if ("100-continue".equalsIgnoreCase(http.getHeader("expect"))) {
      http.response().writeContinue();
    }
    CompletableFuture<byte[]> whole = new CompletableFuture<>();
    Buffer body = Buffer.buffer();
    context.addEndHandler(
        ended -> {
          heldBytes -= body.length();
          whole.completeExceptionally(HttpError.badRequest("the body broke off"));
        });
    http.handler(
        part -> {
          if (whole.isDone()) {
            return;
          } else if (body.length() + part.length() > limit) {
            whole.completeExceptionally(tooLarge(limit));
          } else if (body.length() > ANONYMOUS_BYTES
              && heldBytes > Math.max(TOTAL_BYTES, maxBytes)) {
            whole.completeExceptionally(HttpError.unavailable("too many large requests at once"));
          } else {
            heldBytes += part.length();
            body.appendBuffer(part);
          }
        });
    http.endHandler(end -> whole.complete(body.getBytes()));
    http.resume();
    return whole.orTimeout(ARRIVAL_SECONDS, TimeUnit.SECONDS);
  }

  static boolean hasBody(HttpServerRequest http) {
    String length = http.getHeader("content-length");
    return http.getHeader("transfer-encoding") != null || (length != null && !length.equals("0"));
  }

  private static HttpError tooLarge(int limit) {
    return new HttpError(413, "payload_too_large", "the body is larger than " + limit + " bytes");
  }
}
