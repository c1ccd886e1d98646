package dev.warren.federation.endpoint;

import dev.warren.broker.definitions.BrokerUri;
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
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Connects to other brokers, all on one event loop. */
public final class RemoteDialer {
  private final Supplier<NetClient> client;
  private final ContextInternal context;

  /** Takes the next of the event loops. */
  public RemoteDialer(Vertx vertx, Supplier<NetClient> client) {
    this.client = client;
    this.context = ((VertxInternal) vertx).createEventLoopContext();
  }

  public ScheduledExecutorService loop() {
    return context.nettyEventLoop();
  }

  Context context() {
    return context;
  }

  /** The other broker lists the connection under this name. */
  public CompletableFuture<Endpoint> connect(BrokerUri uri, String name) {
    return connect(uri, new Caller(name, false, false));
  }

  CompletableFuture<Endpoint> connect(BrokerUri uri, Caller caller) {
    CompletableFuture<RemoteEndpoint> connected = new CompletableFuture<>();
    context.runOnContext(
        now ->
            (uri.tls()
                    ? context
                        .executeBlocking(
                            () -> DiallingTls.newHandler(uri.host(), uri.port(), uri.query()),
                            false)
                        .compose(tls -> connect(uri, caller, tls))
                    : connect(uri, caller, null))
                .onComplete(connected::complete, connected::completeExceptionally));
    return connected.thenCompose(endpoint -> endpoint.opened);
  }

  private Future<RemoteEndpoint> connect(BrokerUri uri, Caller caller, @Nullable SslHandler tls) {
    ConnectOptions options =
        new ConnectOptions()
            .setHost(uri.host())
            .setPort(uri.port())
            .setTimeout(uri.connectionTimeoutMs());
    return client
        .get()
        .connect(options)
        .map(socket -> new RemoteEndpoint((NetSocketInternal) socket, tls, uri, caller));
  }
}
