package dev.warren.management.http;

import dev.warren.concurrent.Futures;
import dev.warren.server.ProxyHeader;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.internal.ContextInternal;
import io.vertx.core.internal.VertxInternal;
import io.vertx.core.net.impl.ConnectionBase;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The threads and ports of HTTP: one event loop and a few workers, none shared with AMQP. */
public final class HttpRuntime implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HttpRuntime.class);
  private static final int WORKERS = 8;

  private static final int MAX_HEADER_BYTES = 32 << 10;

  private final Vertx vertx =
      Vertx.vertx(
          new VertxOptions()
              .setEventLoopPoolSize(1)
              .setFileSystemOptions(
                  new FileSystemOptions()
                      .setClassPathResolvingEnabled(false)
                      .setFileCachingEnabled(false)));
  private final ContextInternal context = ((VertxInternal) vertx).createEventLoopContext();

  private final ThreadPoolExecutor workers =
      new ThreadPoolExecutor(
          WORKERS,
          WORKERS,
          1,
          TimeUnit.MINUTES,
          new LinkedBlockingQueue<>(),
          new DefaultThreadFactory("warren-http", true));

  public HttpRuntime() {
    workers.allowCoreThreadTimeOut(true);
  }

  Vertx vertx() {
    return vertx;
  }

  /** The one thread that reads requests, writes answers and runs their sessions. */
  public ScheduledExecutorService loop() {
    return context.nettyEventLoop();
  }

  /** For whatever waits or takes long, such as hashing a password or writing a long list. */
  public Executor workers() {
    return workers;
  }

  /** Opens a port, for HTTPS if {@code tls} is given, and returns its number. */
  public int listen(
      InetSocketAddress address,
      @Nullable Function<ByteBufAllocator, SslHandler> tls,
      PortOptions port,
      Handler<HttpServerRequest> handler)
      throws IOException {
    AtomicInteger connections = new AtomicInteger();
    HttpServerOptions options =
        new HttpServerOptions()
            .setHttp2ClearTextEnabled(false)
            .setMaxHeaderSize(MAX_HEADER_BYTES)
            .setCompressionSupported(port.compress());
    // Vert.x drops a client that comes between its bind and the return of listen, so the thread
    // that binds and accepts waits for that.
    CompletableFuture<Void> ready = new CompletableFuture<>();
    ((VertxInternal) vertx).acceptorEventLoopGroup().execute(ready::join);
    try {
      var listening =
          vertx
              .createHttpServer(options)
              .connectionHandler(connection -> accept(connection, tls, port, connections))
              .requestHandler(request -> serve(request, handler))
              .exceptionHandler(e -> LOG.debug("A connection failed before HTTP: {}", e.toString()))
              .listen(address.getPort(), address.getHostString());
      ready.complete(null);
      return listening.toCompletionStage().toCompletableFuture().join().actualPort();
    } catch (CompletionException e) {
      Throwable cause = Futures.cause(e);
      throw new IOException(
          "cannot listen on %s:%d: %s"
              .formatted(address.getHostString(), address.getPort(), cause.getMessage()),
          cause);
    } finally {
      ready.complete(null);
    }
  }

  /** Runs before anything is read. TLS is added here, so that each client gets the latest files. */
  private static void accept(
      HttpConnection connection,
      @Nullable Function<ByteBufAllocator, SslHandler> tls,
      PortOptions port,
      AtomicInteger connections) {
    connection.closeHandler(closed -> connections.decrementAndGet());
    connection.exceptionHandler(e -> LOG.debug("An HTTP connection failed: {}", e.toString()));
    var channel = ((ConnectionBase) connection).channelHandlerContext();
    channel.pipeline().addBefore(channel.name(), null, new IdleTimeout(port.idleLimit()));
    if (tls != null) {
      channel.pipeline().addFirst(tls.apply(channel.alloc()));
    }
    if (port.proxyProtocol()) {
      ProxyHeader.expect(
          channel.pipeline(),
          (client, called) ->
              channel.channel().attr(ConnectionBase.REMOTE_ADDRESS_OVERRIDE).set(client));
    }
    if (connections.incrementAndGet() > port.maxConnections()) {
      connection.close();
    }
  }

  private static void serve(HttpServerRequest request, Handler<HttpServerRequest> handler) {
    var channel = ((ConnectionBase) request.connection()).channelHandlerContext();
    IdleTimeout timeout = channel.pipeline().get(IdleTimeout.class);
    // A connection that has closed has none.
    if (timeout != null) {
      timeout.began(request);
    }
    handler.handle(request);
  }

  @Override
  public void close() {
    workers.shutdown();
    vertx.close().await();
  }
}
