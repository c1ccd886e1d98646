package dev.warren.server;

import dev.warren.concurrent.LogEvents;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.haproxy.HAProxyCommand;
import io.netty.handler.codec.haproxy.HAProxyMessage;
import io.netty.handler.codec.haproxy.HAProxyMessageDecoder;
import io.netty.handler.codec.haproxy.HAProxyProtocolException;
import io.netty.handler.codec.haproxy.HAProxyProxiedProtocol;
import io.netty.util.AttributeKey;
import io.netty.util.NetUtil;
import io.netty.util.ReferenceCountUtil;
import io.vertx.core.net.SocketAddress;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.function.BiConsumer;

/**
 * Reads the PROXY protocol's header, of version 1 or 2, with which a load balancer names its
 * client. It comes before TLS. A connection without one is closed, and none of its bytes is passed
 * on.
 */
public final class ProxyHeader extends ChannelInboundHandlerAdapter {
  private static final AttributeKey<Boolean> NAMES_LOOPBACK =
      AttributeKey.valueOf(ProxyHeader.class, "namesLoopback");

  private final BiConsumer<SocketAddress, SocketAddress> onAddresses;
  private boolean refused;

  private ProxyHeader(BiConsumer<SocketAddress, SocketAddress> onAddresses) {
    this.onAddresses = onAddresses;
  }

  /**
   * Puts the reader first in a pipeline that has read nothing yet.
   *
   * @param onAddresses gets the client's address and the one that it called, if the header has them
   */
  public static void expect(
      ChannelPipeline pipeline, BiConsumer<SocketAddress, SocketAddress> onAddresses) {
    pipeline.channel().attr(NAMES_LOOPBACK).set(false);
    pipeline.addFirst(new Decoder(), new ProxyHeader(onAddresses));
  }

  /**
   * Whether the client is on this machine. Anyone can write a loopback address into a header, so
   * both the header and the socket must have one.
   */
  public static boolean isLocal(Channel channel) {
    return channel.remoteAddress() instanceof InetSocketAddress peer
        && peer.getAddress().isLoopbackAddress()
        && (!channel.hasAttr(NAMES_LOOPBACK) || channel.attr(NAMES_LOOPBACK).get());
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    try {
      if (message instanceof HAProxyMessage header && !refused) {
        accept(context.channel(), header);
        context.pipeline().remove(this);
      }
    } finally {
      ReferenceCountUtil.release(message);
    }
  }

  /** A balancer's own health check, or a client that came by a Unix socket, has no address. */
  private void accept(Channel channel, HAProxyMessage header) {
    HAProxyProxiedProtocol protocol = header.proxiedProtocol();
    if (header.command() == HAProxyCommand.PROXY
        && (protocol == HAProxyProxiedProtocol.TCP4 || protocol == HAProxyProxiedProtocol.TCP6)) {
      InetSocketAddress client = address(header.sourceAddress(), header.sourcePort());
      channel.attr(NAMES_LOOPBACK).set(client.getAddress().isLoopbackAddress());
      onAddresses.accept(
          SocketAddress.inetSocketAddress(client),
          SocketAddress.inetSocketAddress(
              address(header.destinationAddress(), header.destinationPort())));
    }
  }

  private static InetSocketAddress address(String literal, int port) {
    return new InetSocketAddress(NetUtil.createInetAddressFromIpAddressString(literal), port);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
    // The failure's message may quote what the client sent.
    if (!refused && !(failure instanceof IOException)) {
      LogEvents.of("connection.no_proxy_header")
          .warn(
              "{}: closed, as proxy_protocol is on and it sent no valid PROXY header",
              context.channel().remoteAddress());
    }
    refused = true;
    context.close().addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE);
  }

  /** Gives up at the first byte, since Netty would wait for more than an AMQP client sends. */
  private static final class Decoder extends HAProxyMessageDecoder {
    private boolean began;

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) throws Exception {
      if (!began && message instanceof ByteBuf bytes && bytes.isReadable()) {
        began = true;
        byte first = bytes.getByte(bytes.readerIndex());
        if (first != 'P' && first != '\r') {
          bytes.release();
          throw new HAProxyProtocolException("no header");
        }
      }
      super.channelRead(context, message);
    }
  }
}
