package dev.warren.federation.endpoint;

import dev.warren.codec.FieldTable;
import dev.warren.concurrent.Futures;
import dev.warren.federation.definition.BrokerUri;
import dev.warren.federation.definition.ClientCredentials;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.vertx.core.internal.net.NetSocketInternal;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** What a connection to another broker does in either protocol: it opens in time, and it ends. */
abstract class SocketEndpoint implements Endpoint {
  private static final long CLOSE_TIMEOUT_MS = 1_000;

  final CompletableFuture<Endpoint> opened = new CompletableFuture<>();
  final CompletableFuture<Void> closed = new CompletableFuture<>();
  final RemoteDialer dialer;
  final BrokerUri uri;
  final ClientIdentity identity;
  final ChannelHandlerContext socket;
  final FrameWriter out;
  FieldTable properties = FieldTable.EMPTY;
  String password;
  boolean closing;

  /** Bounds the handshake, then sends the heartbeats, and at last bounds the close. */
  Future<?> timer;

  SocketEndpoint(
      RemoteDialer dialer,
      NetSocketInternal connected,
      BrokerUri uri,
      ClientIdentity identity,
      String password) {
    this.dialer = dialer;
    this.uri = uri;
    this.identity = identity;
    this.password = password;
    // Ahead of Vert.x's own handler, which would copy each read to the heap.
    ChannelHandlerContext vertx = connected.channelHandlerContext();
    Reader reader = new Reader();
    this.socket = vertx.pipeline().addBefore(vertx.name(), "amqp", reader).context(reader);
    this.out = new FrameWriter(socket);
    this.timer =
        endIn(
            uri.connectionTimeoutMs(), "no handshake within " + uri.connectionTimeoutMs() + " ms");
  }

  /** Takes the whole frames that have arrived. */
  abstract void read(ByteBuf in) throws IOException;

  abstract void notifyWritable();

  abstract void endChannels(Throwable reason);

  /** Gives an open connection another token as its password. */
  abstract void sendToken(String token);

  @Override
  public final BrokerUri uri() {
    return uri;
  }

  @Override
  public final FieldTable serverProperties() {
    return properties;
  }

  @Override
  public final CompletableFuture<Void> closed() {
    return closed;
  }

  private Future<?> endIn(long delayMs, String why) {
    return socket
        .executor()
        .schedule(() -> end(new IOException(why)), delayMs, TimeUnit.MILLISECONDS);
  }

  /** Gives the broker a short time to answer the close that has been sent. */
  final void awaitClose() {
    closing = true;
    timer.cancel(false);
    timer = endIn(CLOSE_TIMEOUT_MS, "the connection is closed");
  }

  final void end(Throwable reason) {
    boolean asked = closing;
    closing = true;
    timer.cancel(false);
    out.close();
    opened.completeExceptionally(reason);
    if (asked) {
      closed.complete(null);
    } else {
      closed.completeExceptionally(reason);
    }
    endChannels(reason);
  }

  final void keepTokenFresh() {
    ClientCredentials client = uri.client();
    if (client != null) {
      TokenRenewal renewal = new TokenRenewal(dialer, client, this::renewed);
      Futures.whenDone(closed, (done, failure) -> renewal.stop());
    }
  }

  private void renewed(String token) {
    if (!closing && !token.equals(password)) {
      password = token;
      sendToken(token);
    }
  }

  /** Makes the next attempt get another token, if this one has logged in with one. */
  final void loginRefused() {
    ClientCredentials client = uri.client();
    if (client != null) {
      dialer.tokens().refused(client);
    }
  }

  private final class Reader extends ByteToMessageDecoder {
    @Override
    protected void decode(ChannelHandlerContext unused, ByteBuf in, List<Object> none)
        throws IOException {
      read(in);
      if (closed.isDone()) {
        in.skipBytes(in.readableBytes());
      }
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
      if (context.channel().isWritable()) {
        notifyWritable();
      }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
      if (event instanceof SslHandshakeCompletionEvent handshake && !handshake.isSuccess()) {
        end(Failures.at("the TLS handshake failed", handshake.cause()));
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) throws Exception {
      super.channelInactive(context);
      end(new IOException("the connection was cut"));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
      Throwable cause = failure.getCause();
      end(failure instanceof DecoderException && cause != null ? cause : failure);
    }
  }
}
