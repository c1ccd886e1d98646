package dev.warren.federation.http;

import dev.warren.concurrent.Futures;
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
import java.util.List;
import java.util.function.BooleanSupplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Posts to a URL that a user has given, and connects only to addresses that are allowed. */
public final class CheckedHttpClient {
  /** Less than servers keep an idle connection, since a request that meets their close fails. */
  private static final int KEEP_ALIVE_SECONDS = 1;

  private static final int CONNECT_TIMEOUT_MS = 10_000;
  private static final int MAX_HEADER_BYTES = 64 << 10;

  /**
   * How to connect.
   *
   * @param authorities the file of the certificates to trust, in place of the JDK's
   */
  public record Options(
      int connections, long timeoutMs, boolean verifies, @Nullable String authorities) {}

  private final WebhookUrl url;
  private final HttpClient client;
  private final HostAddresses addresses;

  private CheckedHttpClient(Context context, WebhookUrl url, Options options) throws IOException {
    this.url = url;
    this.addresses = new HostAddresses(context, url.host());
    this.client =
        context
            .owner()
            .httpClientBuilder()
            .with(clientOptions(context, options))
            .with(new PoolOptions().setHttp1MaxSize(options.connections))
            .withConnectHandler(CheckedHttpClient::connected)
            .build();
  }

  /** Fails if the file of authorities cannot be used. */
  public static Future<CheckedHttpClient> open(Context context, WebhookUrl url, Options options) {
    return context.executeBlocking(() -> new CheckedHttpClient(context, url, options), false);
  }

  private static void connected(HttpConnection connection) {
    InterimResponseFilter.skipOn(connection);
    // Its request fails too. Vert.x would log this, with what the other side has sent.
    connection.exceptionHandler(reported -> {});
  }

  private HttpClientOptions clientOptions(Context context, Options given) throws IOException {
    HttpClientOptions options =
        new HttpClientOptions()
            .setConnectTimeout((int) Math.min(CONNECT_TIMEOUT_MS, given.timeoutMs))
            .setKeepAliveTimeout(KEEP_ALIVE_SECONDS)
            .setMaxHeaderSize(MAX_HEADER_BYTES);
    if (!url.tls()) {
      return options;
    }
    options.setSsl(true).setTrustAll(!given.verifies).setVerifyHost(given.verifies);
    if (given.verifies && given.authorities != null) {
      try {
        PemTrustOptions file = new PemTrustOptions().addCertPath(given.authorities);
        options.setTrustOptions(TrustOptions.wrap(file.getTrustManagerFactory(context.owner())));
      } catch (Exception e) {
        throw new IOException("its cacertfile is not a readable file of PEM certificates", e);
      }
    }
    return options;
  }

  /** Returns a POST to the URL, for the caller to add its headers to. */
  public RequestOptions post() {
    return new RequestOptions()
        .setMethod(HttpMethod.POST)
        .setHost(url.host().replace("[", "").replace("]", ""))
        .setPort(url.port())
        .setURI(url.target())
        .setFollowRedirects(false)
        .putHeader("host", url.authority())
        .putHeader("user-agent", "Warren");
  }

  /** Tries each address in turn, until the caller has given up. Call it on the context. */
  public Future<HttpClientRequest> connect(RequestOptions request, BooleanSupplier givenUp) {
    return addresses.find().compose(all -> connect(request, all, givenUp));
  }

  /** The certificate is still checked against the URL's host. */
  private Future<HttpClientRequest> connect(
      RequestOptions request, List<String> untried, BooleanSupplier givenUp) {
    String address = untried.get(0);
    SocketAddress server = SocketAddress.inetSocketAddress(url.port(), address);
    return client
        .request(new RequestOptions(request).setServer(server))
        .onSuccess(connected -> addresses.worked(address))
        .recover(
            failure ->
                untried.size() == 1 || failure instanceof SSLException || givenUp.getAsBoolean()
                    ? Future.failedFuture(failure)
                    : connect(request, untried.subList(1, untried.size()), givenUp));
  }

  public void close() {
    Futures.logExpectedFailure(client.close().toCompletionStage(), "close a connection");
  }
}
