package dev.warren.federation.endpoint;

import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.vertx.core.internal.net.NetSocketInternal;
import java.io.IOException;

/** Reads a link's socket, and reports whatever ends it. */
abstract class SocketReader extends ByteToMessageDecoder {
  /** Puts itself ahead of Vert.x's own handler, which would copy each read to the heap. */
  final ChannelHandlerContext install(NetSocketInternal socket) {
    ChannelHandlerContext vertx = socket.channelHandlerContext();
    return vertx.pipeline().addBefore(vertx.name(), "amqp", this).context(this);
  }

  abstract void failed(Throwable reason);

  abstract void writable();

  @Override
  public final void channelWritabilityChanged(ChannelHandlerContext context) {
    if (context.channel().isWritable()) {
      writable();
    }
  }

  @Override
  public final void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof SslHandshakeCompletionEvent handshake && !handshake.isSuccess()) {
      failed(Failures.at("the TLS handshake failed", handshake.cause()));
    }
  }

  @Override
  public final void channelInactive(ChannelHandlerContext context) throws Exception {
    super.channelInactive(context);
    failed(new IOException("the connection was cut"));
  }

  @Override
  public final void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
    Throwable cause = failure.getCause();
    failed(failure instanceof DecoderException && cause != null ? cause : failure);
  }
}
