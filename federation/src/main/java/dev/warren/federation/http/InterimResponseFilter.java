package dev.warren.federation.http;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.util.ReferenceCountUtil;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.net.impl.ConnectionBase;

/** Drops interim HTTP responses, such as 102, which Vert.x would take for the final one. */
final class InterimResponseFilter extends ChannelInboundHandlerAdapter {
  private boolean dropping;

  private InterimResponseFilter() {}

  /** Call this before the connection's first request. */
  static void skipOn(HttpConnection connection) {
    ChannelHandlerContext vertx = ((ConnectionBase) connection).channelHandlerContext();
    vertx.pipeline().addBefore(vertx.name(), "interim", new InterimResponseFilter());
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object part) {
    if (part instanceof HttpResponse head) {
      // After a 101 no further answer comes.
      dropping =
          head.decoderResult().isSuccess()
              && head.status().codeClass() == HttpStatusClass.INFORMATIONAL
              && !head.status().equals(HttpResponseStatus.SWITCHING_PROTOCOLS);
    }
    if (dropping) {
      dropping = !(part instanceof LastHttpContent);
      ReferenceCountUtil.release(part);
    } else {
      context.fireChannelRead(part);
    }
  }
}
