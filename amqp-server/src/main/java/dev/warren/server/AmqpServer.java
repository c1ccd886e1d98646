package dev.warren.server;

import dev.warren.broker.Broker;
import dev.warren.broker.pressure.Budget;
import io.vertx.core.Deployable;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Vertx;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetServerOptions;
import io.vertx.core.net.NetSocket;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Accepts AMQP 0-9-1 connections, and spreads them over event loops. */
public final class AmqpServer {
  private static final Logger LOG = LoggerFactory.getLogger(AmqpServer.class);
  private static final long SHUTDOWN_WAIT_SECONDS = 10;

  /** For large bodies that are still arriving: three of the largest at once. */
  private static final long ARRIVING_BYTES = 400 << 20;

  private final Vertx vertx;
  private final Broker broker;
  private final ServerOptions options;
  private final int eventLoops;
  private final Budget arrivingBodies = new Budget(ARRIVING_BYTES);
  private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
  private volatile boolean stopping;

  public AmqpServer(Vertx vertx, Broker broker, ServerOptions options, int eventLoops) {
    this.vertx = vertx;
    this.broker = broker;
    this.options = options;
    this.eventLoops = eventLoops;
  }

  /** Opens a port, and returns its servers, one for each event loop. */
  public List<NetServer> listen(NetServerOptions socket) throws IOException {
    // Servers share a port that the system chooses only when they all ask for the same negative
    // one.
    NetServerOptions shared = new NetServerOptions(socket);
    int port = socket.getPort() == 0 ? -1 : socket.getPort();
    List<NetServer> servers = new CopyOnWriteArrayList<>();
    Deployable acceptor =
        context ->
            vertx
                .createNetServer(shared)
                .connectHandler(this::accept)
                .exceptionHandler(
                    e -> LOG.info("A connection failed before AMQP: {}", e.toString()))
                .listen(port, socket.getHost())
                .onSuccess(servers::add);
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
    return List.copyOf(servers);
  }

  private void accept(NetSocket socket) {
    Connection connection =
        new Connection((NetSocketInternal) socket, broker, options, arrivingBodies);
    connections.add(connection);
    var unused = connection.ended().whenComplete((done, e) -> connections.remove(connection));
    connection.start();
    if (stopping) {
      connection.shutDown();
    }
  }

  /** Closes every connection with 320, and waits for them to give back what they hold. */
  public void stop() {
    stopping = true;
    connections.forEach(Connection::shutDown);
    CompletableFuture.allOf(
            connections.stream().map(Connection::ended).toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, SHUTDOWN_WAIT_SECONDS, TimeUnit.SECONDS)
        .join();
  }
}
