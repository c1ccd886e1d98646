package dev.warren.management.http;

import dev.warren.concurrent.Futures;
import dev.warren.federation.http.HttpBodies;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.util.concurrent.CompletableFuture;

/** Lets only users who may monitor have the metrics. */
public final class ScrapeLogin {
  private ScrapeLogin() {}

  public static void admit(
      HttpServerRequest http,
      Authentication authentication,
      HttpRuntime runtime,
      Handler<HttpServerRequest> endpoint) {
    Futures.logFailure(
        CompletableFuture.completedFuture(http)
            .thenCompose(same -> authentication.identify(http, true))
            .thenAccept(
                caller -> {
                  try {
                    caller.require(UserTag.MONITORING);
                  } catch (HttpError denial) {
                    authentication.auditIfRefusal(http, caller, null, "metrics", denial);
                    throw denial;
                  }
                })
            .handleAsync(
                (admitted, failure) -> {
                  if (failure == null) {
                    endpoint.handle(http);
                  } else {
                    refuse(http.response(), HttpError.of(failure).answer());
                  }
                  return null;
                },
                runtime.loop()),
        "answer a scrape");
  }

  private static void refuse(HttpServerResponse response, Response answer) {
    if (answer.status() == 401) {
      response.putHeader("www-authenticate", "Basic realm=\"RabbitMQ Prometheus\"");
    }
    answer.headers().forEach(response::putHeader);
    HttpBodies.send(response.setStatusCode(answer.status()), response.headers(), answer.body());
  }
}
