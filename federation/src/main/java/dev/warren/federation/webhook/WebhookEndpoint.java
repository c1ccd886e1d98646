package dev.warren.federation.webhook;

import dev.warren.concurrent.Futures;
import dev.warren.federation.definition.WebhookSpec;
import dev.warren.federation.definition.WebhookUrl;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.SocketAddress;
import io.vertx.core.net.TrustOptions;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLException;

/** The HTTP endpoint of one webhook, and the connections to it. */
final class WebhookEndpoint {
  /** Less than servers keep an idle connection, since a request that meets their close fails. */
  private static final int KEEP_ALIVE_SECONDS = 1;

  private static final int CONNECT_TIMEOUT_MS = 10_000;
  private static final int MAX_HEADER_BYTES = 64 << 10;

  /** A larger body is signed off the event loop. */
  private static final int SMALL_BODY_BYTES = 256 << 10;

  private final Context context;
  private final WebhookSpec spec;
  private final HttpClient client;
  private final HostAddresses addresses;

  private WebhookEndpoint(Context context, WebhookSpec spec, HttpClientOptions options) {
    this.context = context;
    this.spec = spec;
    this.addresses = new HostAddresses(context, spec.url().host());
    this.client =
        context
            .owner()
            .httpClientBuilder()
            .with(options)
            .with(new PoolOptions().setHttp1MaxSize(spec.concurrency()))
            .withConnectHandler(WebhookEndpoint::connected)
            .build();
  }

  private static void connected(HttpConnection connection) {
    InterimResponseFilter.skipOn(connection);
    // Its request fails too. Vert.x would log this, with what the other side has sent.
    connection.exceptionHandler(reported -> {});
  }

  /** Fails if the file of authorities cannot be used, which is no message's fault. */
  static CompletableFuture<WebhookEndpoint> open(Context context, WebhookSpec spec) {
    return context
        .executeBlocking(() -> new WebhookEndpoint(context, spec, options(context, spec)), false)
        .toCompletionStage()
        .toCompletableFuture();
  }

  private static HttpClientOptions options(Context context, WebhookSpec spec) throws IOException {
    HttpClientOptions options =
        new HttpClientOptions()
            .setConnectTimeout((int) Math.min(CONNECT_TIMEOUT_MS, spec.timeoutMs()))
            .setKeepAliveTimeout(KEEP_ALIVE_SECONDS)
            .setMaxHeaderSize(MAX_HEADER_BYTES);
    if (!spec.url().tls()) {
      return options;
    }
    options.setSsl(true).setTrustAll(!spec.verifies()).setVerifyHost(spec.verifies());
    if (spec.verifies() && spec.authorities() != null) {
      try {
        PemTrustOptions file = new PemTrustOptions().addCertPath(spec.authorities());
        options.setTrustOptions(TrustOptions.wrap(file.getTrustManagerFactory(context.owner())));
      } catch (Exception e) {
        throw new IOException("its cacertfile is not a readable file of PEM certificates", e);
      }
    }
    return options;
  }

  /** Completes if the answer is 2xx. Otherwise it fails, with a reason that holds no secret. */
  CompletableFuture<Void> send(WebhookRequest message) {
    HttpCall call = new HttpCall(context);
    context.runOnContext(
        now -> {
          call.begin(spec.timeoutMs());
          prepare(message)
              .compose(options -> addresses.find().compose(all -> connect(options, all, call)))
              .onComplete(request -> call.send(request, message.body), call::failToConnect);
        });
    return call.outcome();
  }

  private Future<RequestOptions> prepare(WebhookRequest message) {
    return spec.secret() != null && message.body.length > SMALL_BODY_BYTES
        ? context.executeBlocking(() -> request(message), false)
        : Future.succeededFuture(message).map(this::request);
  }

  private RequestOptions request(WebhookRequest message) {
    WebhookUrl url = spec.url();
    RequestOptions request =
        new RequestOptions()
            .setMethod(HttpMethod.POST)
            .setHost(url.host().replace("[", "").replace("]", ""))
            .setPort(url.port())
            .setURI(url.target())
            .setFollowRedirects(false)
            .putHeader("host", url.authority())
            .putHeader("user-agent", "Warren");
    message.headers(spec.secret(), Instant.now().getEpochSecond()).forEach(request::putHeader);
    String login = spec.authorization();
    return login == null ? request : request.putHeader("authorization", login);
  }

  /** Tries each address in turn. The certificate is still checked against the URL's host. */
  private Future<HttpClientRequest> connect(
      RequestOptions options, List<String> untried, HttpCall call) {
    String address = untried.get(0);
    SocketAddress server = SocketAddress.inetSocketAddress(spec.url().port(), address);
    return client
        .request(new RequestOptions(options).setServer(server))
        .onSuccess(connected -> addresses.worked(address))
        .recover(
            failure ->
                untried.size() == 1 || failure instanceof SSLException || call.outcome().isDone()
                    ? Future.failedFuture(failure)
                    : connect(options, untried.subList(1, untried.size()), call));
  }

  void close() {
    Futures.logExpectedFailure(client.close().toCompletionStage(), "close a connection");
  }
}
