package dev.warren.federation.webhook;

import dev.warren.federation.definition.ClientCredentials;
import dev.warren.federation.definition.WebhookSpec;
import dev.warren.federation.endpoint.AccessTokens;
import dev.warren.federation.http.CheckedHttpClient;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.http.RequestOptions;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;

/** The HTTP endpoint of one webhook, and its login there. */
final class WebhookEndpoint {
  /** A larger body is signed off the event loop. */
  private static final int SMALL_BODY_BYTES = 256 << 10;

  private final Context context;
  private final WebhookSpec spec;
  private final CheckedHttpClient client;
  private final AccessTokens tokens;

  private WebhookEndpoint(Context context, WebhookSpec spec, CheckedHttpClient client) {
    this.context = context;
    this.spec = spec;
    this.client = client;
    this.tokens = new AccessTokens(context);
  }

  /** Fails if it cannot use the file of authorities or get a token, which is no message's fault. */
  static CompletableFuture<WebhookEndpoint> open(Context context, WebhookSpec spec) {
    var options =
        new CheckedHttpClient.Options(
            spec.concurrency(), spec.timeoutMs(), spec.verifies(), spec.authorities());
    return CheckedHttpClient.open(context, spec.url(), options)
        .map(client -> new WebhookEndpoint(context, spec, client))
        .compose(
            endpoint ->
                endpoint
                    .logIn(new RequestOptions())
                    .onFailure(failure -> endpoint.close())
                    .map(endpoint))
        .toCompletionStage()
        .toCompletableFuture();
  }

  /** Completes if the answer is 2xx. Otherwise it fails, with a reason that holds no secret. */
  CompletableFuture<Void> send(WebhookRequest message) {
    HttpCall call = new HttpCall(context);
    context.runOnContext(
        now -> {
          call.begin(spec.timeoutMs());
          prepare(message)
              .compose(this::logIn)
              .compose(options -> client.connect(options, call.outcome()::isDone))
              .onComplete(request -> call.send(request, message.body), call::failToConnect);
        });
    ClientCredentials credentials = spec.client();
    return credentials == null
        ? call.outcome()
        : call.outcome()
            .whenComplete(
                (done, failure) -> {
                  if (call.wasUnauthorized()) {
                    context.runOnContext(now -> tokens.refused(credentials));
                  }
                });
  }

  private Future<RequestOptions> prepare(WebhookRequest message) {
    return spec.secret() != null && message.body.length > SMALL_BODY_BYTES
        ? context.executeBlocking(() -> request(message), false)
        : Future.succeededFuture(message).map(this::request);
  }

  private RequestOptions request(WebhookRequest message) {
    RequestOptions request = client.post();
    message.headers(spec.secret(), Instant.now().getEpochSecond()).forEach(request::putHeader);
    return request;
  }

  private Future<RequestOptions> logIn(RequestOptions request) {
    ClientCredentials credentials = spec.client();
    if (credentials != null) {
      return tokens
          .get(credentials)
          .map(token -> request.putHeader("authorization", "Bearer " + token));
    }
    String login = spec.authorization();
    return Future.succeededFuture(
        login == null ? request : request.putHeader("authorization", login));
  }

  void close() {
    client.close();
  }
}
