package dev.warren.server;

import dev.warren.broker.Broker;
import dev.warren.broker.monitoring.Monitoring;
import dev.warren.broker.report.ProcessReport;
import dev.warren.concurrent.Futures;
import dev.warren.server.tls.Tls;
import io.netty.handler.ssl.SslHandler;
import io.vertx.core.Deployable;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.internal.VertxInternal;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetServerOptions;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Accepts connections in AMQP 0-9-1 and one other protocol, and spreads them over event loops. */
public final class AmqpServer {
  private static final Logger LOG = LoggerFactory.getLogger(AmqpServer.class);
  private static final long SHUTDOWN_WAIT_SECONDS = 10;

  private final Vertx vertx;
  private final ServerContext server;
  private final int eventLoops;
  private int lastChosenPort;
  private volatile boolean stopping;

  public AmqpServer(Vertx vertx, Broker broker, ServerOptions options, int eventLoops) {
    this(vertx, broker, options, OtherProtocol.NONE, eventLoops);
  }

  public AmqpServer(
      Vertx vertx, Broker broker, ServerOptions options, OtherProtocol other, int eventLoops) {
    this.vertx = vertx;
    this.server = new ServerContext(broker, options, other);
    this.eventLoops = eventLoops;
    broker.monitoring().connectionLimit(options.connectionMax());
  }

  /**
   * Opens a port on every event loop, and returns its number.
   *
   * @param tls null for plain TCP
   * @param proxied whether each connection begins with a {@link ProxyHeader}
   */
  public int listen(NetServerOptions socket, @Nullable Tls tls, boolean proxied)
      throws IOException {
    // Servers share a port of the system's choice only if all ask for the same negative one.
    int port = socket.getPort() == 0 ? --lastChosenPort : socket.getPort();
    List<NetServer> servers = new CopyOnWriteArrayList<>();
    Deployable acceptor =
        context -> listenOnThisLoop(socket, port, tls, proxied).onSuccess(servers::add);
    try {
      for (int i = 0; i < eventLoops; i++) {
        vertx
            .deployVerticle(acceptor, new DeploymentOptions())
            .toCompletionStage()
            .toCompletableFuture()
            .join();
      }
    } catch (CompletionException e) {
      Throwable cause = e.getCause() == null ? e : e.getCause();
      throw new IOException(
          "cannot listen on %s:%d: %s"
              .formatted(socket.getHost(), socket.getPort(), cause.getMessage()),
          cause);
    }
    int opened = servers.get(0).actualPort();
    Monitoring monitoring = server.broker.monitoring();
    if (tls == null) {
      monitoring.listening(new ProcessReport.Listener("amqp", socket.getHost(), opened, false));
    } else {
      monitoring.listening(
          new ProcessReport.Listener("amqp/ssl", socket.getHost(), opened, true), tls::expiry);
    }
    return opened;
  }

  private Future<NetServer> listenOnThisLoop(
      NetServerOptions socket, int port, @Nullable Tls tls, boolean proxied) {
    // Vert.x starts to bind before it has a loop for what it accepts, and drops a client that comes
    // in between. The thread that binds and accepts therefore waits for the call to return.
    CompletableFuture<Void> hasLoop = new CompletableFuture<>();
    ((VertxInternal) vertx).acceptorEventLoopGroup().execute(hasLoop::join);
    try {
      return vertx
          .createNetServer(socket)
          .connectHandler(
              accepted ->
                  Futures.logFailure(
                      serve((NetSocketInternal) accepted, tls, proxied), "serve a connection"))
          .exceptionHandler(e -> LOG.info("A connection failed before AMQP: {}", e.toString()))
          .listen(port, socket.getHost());
    } finally {
      hasLoop.complete(null);
    }
  }

  /** Takes over a socket on its event loop. Completes once the connection holds nothing more. */
  public CompletableFuture<Void> serve(
      NetSocketInternal socket, @Nullable Tls tls, boolean proxied) {
    // TLS is added here and not by Vert.x, so that its handshakes count as unauthenticated too.
    SslHandler encryption =
        tls == null ? null : tls.newHandler(socket.channelHandlerContext().alloc());
    Connection connection = new Connection(socket, encryption, server);
    if (proxied) {
      connection.socket.expectProxyHeader(
          () -> {
            connection.handshake.host = connection.socket.localAddress.hostAddress();
            connection.handshake.peerHost = connection.socket.peerAddress.hostAddress();
          });
    }
    connection.start();
    if (stopping) {
      connection.shutDown();
    }
    return connection.ended();
  }

  /** Closes every connection with 320, and waits for them to give back what they hold. */
  public void stop() {
    stopping = true;
    List<Connection> connections = server.connections.list();
    connections.forEach(Connection::shutDown);
    CompletableFuture.allOf(
            connections.stream().map(Connection::ended).toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, SHUTDOWN_WAIT_SECONDS, TimeUnit.SECONDS)
        .join();
  }
}
