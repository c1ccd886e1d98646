package dev.warren.federation.endpoint;

import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.ClientCredentials;
import dev.warren.server.tls.DiallingTls;
import io.netty.handler.ssl.SslHandler;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.VertxInternal;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.net.ConnectOptions;
import io.vertx.core.net.NetClient;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Connects to other brokers, all on one event loop. */
public final class RemoteDialer {
  private final Supplier<NetClient> client;
  private final ContextInternal context;
  private final DiallingTls dialling;
  private final AccessTokens tokens;
  final Amqp10Format format;

  /** Takes the next of the event loops. It is for load, and over AMQP 1.0 passes only bodies. */
  public RemoteDialer(Vertx vertx, Supplier<NetClient> client) {
    this(vertx, client, DiallingTls.DEFAULT, Amqp10Format.BODIES);
  }

  RemoteDialer(Vertx vertx, Supplier<NetClient> client, DiallingTls dialling) {
    this(vertx, client, dialling, Amqp10Format.WHOLE);
  }

  private RemoteDialer(
      Vertx vertx, Supplier<NetClient> client, DiallingTls dialling, Amqp10Format format) {
    this.format = format;
    this.client = client;
    this.dialling = dialling;
    this.context = ((VertxInternal) vertx).createEventLoopContext();
    this.tokens = new AccessTokens(context);
  }

  AccessTokens tokens() {
    return tokens;
  }

  public ScheduledExecutorService loop() {
    return context.nettyEventLoop();
  }

  Context context() {
    return context;
  }

  /** The other broker lists the connection under this name. */
  public CompletableFuture<Endpoint> connect(BrokerUri uri, String name) {
    return connect(uri, new ClientIdentity(name, false, false));
  }

  CompletableFuture<Endpoint> connect(BrokerUri uri, ClientIdentity identity) {
    ClientCredentials credentials = uri.client();
    if (credentials == null) {
      return connect(uri, uri.host(), identity, uri.loginPassword());
    }
    CompletableFuture<String> token = new CompletableFuture<>();
    context.runOnContext(
        now -> tokens.get(credentials).onComplete(token::complete, token::completeExceptionally));
    return token.thenCompose(password -> connect(uri, uri.host(), identity, password));
  }

  /** Connects to this one of the addresses that the URI's host has. */
  CompletableFuture<Endpoint> connect(
      BrokerUri uri, String host, ClientIdentity identity, String password) {
    return uri.address() == null
        ? open(uri, host, socket -> new RemoteEndpoint(this, socket, uri, identity, password))
            .thenCompose(endpoint -> endpoint.opened)
        : open(uri, host, socket -> new Amqp10Endpoint(this, socket, uri, identity, password))
            .thenCompose(endpoint -> endpoint.opened);
  }

  /** Opens a socket to one of the URI's addresses, and hands it over before anything is read. */
  private <T> CompletableFuture<T> open(
      BrokerUri uri, String host, Function<NetSocketInternal, T> user) {
    CompletableFuture<T> connected = new CompletableFuture<>();
    context.runOnContext(
        now ->
            (uri.tls()
                    ? context
                        .executeBlocking(
                            () -> dialling.newHandler(uri.host(), uri.port(), uri.query()), false)
                        .compose(tls -> open(uri, host, tls, user))
                    : open(uri, host, null, user))
                .onComplete(connected::complete, connected::completeExceptionally));
    return connected;
  }

  private <T> Future<T> open(
      BrokerUri uri, String host, @Nullable SslHandler tls, Function<NetSocketInternal, T> user) {
    ConnectOptions options =
        new ConnectOptions()
            .setHost(host)
            .setPort(uri.port())
            .setTimeout(uri.connectionTimeoutMs());
    return client
        .get()
        .connect(options)
        .map(
            connected -> {
              NetSocketInternal socket = (NetSocketInternal) connected;
              if (tls != null) {
                tls.setHandshakeTimeoutMillis(0);
                socket.channelHandlerContext().pipeline().addFirst("tls", tls);
              }
              return user.apply(socket);
            });
  }
}
