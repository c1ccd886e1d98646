package dev.warren.federation.endpoint;

import dev.warren.broker.Broker;
import dev.warren.broker.definitions.BrokerUri;
import dev.warren.broker.definitions.ParameterJson;
import dev.warren.broker.topology.Parameter;
import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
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
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Opens endpoints, all on one event loop. */
public final class Dialer {
  private final Broker broker;
  private final String clusterName;
  private final Supplier<NetClient> client;
  private final ContextInternal context;

  /** Takes the next of the event loops. */
  public Dialer(Vertx vertx, Supplier<NetClient> client, Broker broker, String clusterName) {
    this.broker = broker;
    this.clusterName = clusterName;
    this.client = client;
    this.context = ((VertxInternal) vertx).createEventLoopContext();
  }

  public ScheduledExecutorService loop() {
    return context.nettyEventLoop();
  }

  /** For Vert.x clients that are to run on the loop. */
  public Context context() {
    return context;
  }

  /** The name of this broker's cluster. */
  public String site() {
    return ParameterJson.clusterName(broker.topology(), clusterName);
  }

  /**
   * Connects, or fails with a reason that names the URI.
   *
   * @param author whose rights a local URI without credentials has
   * @param name what the other broker lists the connection as
   */
  public CompletableFuture<Endpoint> dial(BrokerUri uri, String author, String name) {
    return (uri.isLocal() ? enter(uri, author) : connect(uri, name))
        .exceptionallyCompose(failure -> CompletableFuture.failedFuture(Failures.at(uri, failure)));
  }

  /** Enters this broker with a user's rights, or throws why not. */
  public LocalEndpoint local(BrokerUri uri, String user) {
    return new LocalEndpoint(broker, uri, user, site(), loop());
  }

  private CompletableFuture<Endpoint> enter(BrokerUri uri, String author) {
    String named = uri.user();
    String user = named == null || named.isEmpty() ? author : named;
    boolean entitled =
        user.equals(author) || (uri.password() == null && author.equals(Parameter.OPERATOR));
    return (entitled
            ? CompletableFuture.completedFuture(true)
            : broker.authenticate(user, Objects.requireNonNullElse(uri.password(), "")))
        .thenApplyAsync(
            admitted -> {
              if (!admitted) {
                throw new AmqpException(
                    ReplyCode.ACCESS_REFUSED, "the login of user '" + user + "' was refused");
              }
              return local(uri, user);
            },
            loop());
  }

  private CompletableFuture<Endpoint> connect(BrokerUri uri, String name) {
    CompletableFuture<RemoteEndpoint> connected = new CompletableFuture<>();
    context.runOnContext(
        now ->
            (uri.tls()
                    ? context
                        .executeBlocking(
                            () -> DiallingTls.newHandler(uri.host(), uri.port(), uri.query()),
                            false)
                        .compose(tls -> connect(uri, name, tls))
                    : connect(uri, name, null))
                .onComplete(connected::complete, connected::completeExceptionally));
    return connected.thenCompose(endpoint -> endpoint.opened);
  }

  private Future<RemoteEndpoint> connect(BrokerUri uri, String name, @Nullable SslHandler tls) {
    ConnectOptions options =
        new ConnectOptions()
            .setHost(uri.host())
            .setPort(uri.port())
            .setTimeout(uri.connectionTimeoutMs());
    return client
        .get()
        .connect(options)
        .map(socket -> new RemoteEndpoint((NetSocketInternal) socket, tls, uri, name));
  }
}
