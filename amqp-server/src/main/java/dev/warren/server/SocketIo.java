package dev.warren.server;

import dev.warren.broker.counting.AccessCounts;
import dev.warren.codec.Frames;
import dev.warren.concurrent.LogEvents;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads and writes one client's socket, and holds its buffers and deadline. It sits in the Netty
 * pipeline ahead of Vert.x's own handler, which would copy each read to the heap.
 */
final class SocketIo extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(SocketIo.class);

  /** Before a login, frames and therefore buffers stay small. */
  private static final int FIRST_FRAME_MAX = 8192;

  private static final long LAST_WRITES_MS = 10_000;

  /** This is low, since each client that stops reading leaves this much in Netty's buffers. */
  private static final WriteBufferWaterMark WATER_MARK =
      new WriteBufferWaterMark(16 << 10, 32 << 10);

  final Input input;
  final Output output;
  // A PROXY header replaces these before any other byte is read.
  SocketAddress localAddress;
  SocketAddress peerAddress;

  /** The bytes received that the session's statistics do not include yet. */
  long receivedBytes;

  private final ChannelHandlerContext context;
  private final @Nullable SslHandler tls;
  private final Runnable onActivity;
  private final AccessCounts accesses;

  private final Heartbeats heartbeats = new Heartbeats(this);
  private final ReadSizes readSizes;
  private final @Nullable BusyPolling polling;
  private @Nullable Future<?> deadline;
  private long heartbeatFrame = Frames.HEARTBEAT_FRAME;
  private boolean paused;
  private boolean closeWhenSent;
  private boolean closed;

  /**
   * Takes over a socket.
   *
   * @param onActivity runs when bytes have arrived, the socket has drained, or it has closed
   */
  SocketIo(
      NetSocketInternal socket,
      @Nullable SslHandler tls,
      ServerContext server,
      Runnable onActivity) {
    this.tls = tls;
    this.onActivity = onActivity;
    this.accesses = server.broker.services().counters().accesses();
    this.localAddress = socket.localAddress();
    this.peerAddress = socket.remoteAddress();

    ChannelHandlerContext vertx = socket.channelHandlerContext();

    vertx.pipeline().addBefore(vertx.name(), "amqp", this);
    this.context = vertx.pipeline().context(this);
    this.input = new Input(context.alloc(), server.inputShare, FIRST_FRAME_MAX);
    this.output = new Output(context, server.outputShare);
    this.polling = BusyPolling.of(loop());
    this.readSizes = new ReadSizes(input);
    context
        .channel()
        .config()
        .setWriteBufferWaterMark(WATER_MARK)
        .setRecvByteBufAllocator(readSizes);
    if (tls != null) {
      vertx.pipeline().addFirst("tls", tls);
    }
  }

  void expectProxyHeader(Runnable onNewAddresses) {
    ProxyHeader.expect(
        context.pipeline(),
        (client, called) -> {
          peerAddress = client;
          localAddress = called;
          onNewAddresses.run();
        });
  }

  EventLoop loop() {
    return context.channel().eventLoop();
  }

  boolean isLocal() {
    return ProxyHeader.isLocal(context.channel());
  }

  boolean isEncrypted() {
    return tls != null;
  }

  @Nullable SSLSession tlsSession() {
    return tls == null ? null : tls.engine().getSession();
  }

  /** Returns the client's verified certificate, or null if there is none. */
  @Nullable X509Certificate clientCertificate() {
    try {
      return tls == null
          ? null
          : (X509Certificate) tls.engine().getSession().getPeerCertificates()[0];
    } catch (SSLPeerUnverifiedException none) {
      return null;
    }
  }

  void tuned(int frameMax, int heartbeatSeconds, long maxPauseMs, long heartbeat) {
    heartbeatFrame = heartbeat;
    input.frameMax = frameMax;
    output.frameMax = frameMax;
    heartbeats.start(heartbeatSeconds, maxPauseMs);
  }

  void sendHeartbeat() {
    if (context.channel().isWritable()) {
      output.bufferFor(Long.BYTES).writeLong(heartbeatFrame);
      onActivity.run();
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext unused, Object bytes) {
    heartbeats.heard();
    if (polling != null) {
      polling.received();
    }
    receivedBytes += ((ByteBuf) bytes).readableBytes();
    input.add((ByteBuf) bytes);
    onActivity.run();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext unused) {
    if (context.channel().isWritable() && !output.isFlushing()) {
      // Run it later, since Netty may be in the middle of a flush of its own.
      loop().execute(onActivity);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext unused) {
    closed = true;
    heartbeats.stop();
    cancelDeadline();
    onActivity.run();
    context.fireChannelInactive();
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext unused, Object event) {
    if (event instanceof SslHandshakeCompletionEvent handshake
        && handshake.cause() instanceof SSLException failure) {
      // That message may quote what the client sent.
      String why =
          failure instanceof NotSslRecordException ? "it does not speak TLS" : failure.getMessage();
      LogEvents.of("tls.handshake_failed").warn("{}: the TLS handshake failed: {}", this, why);
      if (failure.getCause() instanceof CertificateException) {
        accesses.loginRefused("amqp", "", peerAddress.hostAddress(), "TLS: " + why);
      }
    }
    context.fireUserEventTriggered(event);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext unused, Throwable failure) {
    if (failure instanceof IOException || failure.getCause() instanceof IOException) {
      LOG.debug("{}: {}", this, failure.toString());
    } else {
      LOG.error("{}: closed after an internal error", this, failure);
    }
    close();
  }

  /** Lifts the handshake timeout and lets reads grow, now that the client has logged in. */
  void loggedIn() {
    cancelDeadline();
    readSizes.letGrow();
  }

  /** Writes what the socket will take, and returns whether that was everything. */
  boolean flush() {
    if (closed) {
      output.discard();
      return false;
    }
    long sentBefore = output.sentBytes;
    boolean sent = output.flush();
    if (polling != null && sent && output.sentBytes > sentBefore) {
      polling.sent();
    }
    if (sent && closeWhenSent) {
      closeWhenSent = false;
      context.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
    }
    return sent;
  }

  /** Pauses reading while the connection is held up and enough input is already waiting. */
  void throttle(boolean stuck) {
    boolean pause = stuck && input.waitingBytes() > (input.isMemoryTight() ? 0 : input.frameMax);
    if (pause != paused) {
      paused = pause;
      context.channel().config().setAutoRead(!pause);
      if (pause) {
        heartbeats.paused();
      }
    }
  }

  boolean isPaused() {
    return paused;
  }

  boolean isClosed() {
    return closed;
  }

  /** Closes once a {@link #flush} has written all of the output, or if that takes too long. */
  void closeAfterWrites() {
    closeWhenSent = true;
    closeIn(LAST_WRITES_MS);
  }

  void closeIn(long delayMs) {
    setDeadline(delayMs, this::close);
  }

  /** Sets the connection's one deadline, in place of any earlier one. */
  void setDeadline(long delayMs, Runnable then) {
    cancelDeadline();
    if (!closed) {
      deadline = loop().schedule(then, delayMs, TimeUnit.MILLISECONDS);
    }
  }

  void cancelDeadline() {
    if (deadline != null) {
      deadline.cancel(false);
    }
  }

  /** Any thread may call this. */
  @SuppressWarnings(
      "FutureReturnValueIgnored") // The channel ends whether or not its close succeeds.
  void close() {
    context.close();
  }

  @Override
  public String toString() {
    return peerAddress + " -> " + localAddress;
  }
}
