package dev.warren.launcher.fuzz;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.warren.amqp10.Amqp10Protocol;
import dev.warren.broker.Broker;
import dev.warren.server.AmqpServer;
import dev.warren.server.ServerOptions;
import dev.warren.server.tls.CertificateName;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.local.LocalAddress;
import io.netty.channel.local.LocalChannel;
import io.netty.channel.local.LocalIoHandler;
import io.netty.channel.local.LocalServerChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.vertx.core.Vertx;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.net.SocketAddress;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;

/** The AMQP server behind Netty's pipes in memory, in place of sockets. */
final class PipedServer implements AutoCloseable {
  private static final long TIMEOUT_SECONDS = 60;
  private static final ServerOptions OPTIONS =
      new ServerOptions(
          0,
          128 << 10,
          2047,
          Integer.MAX_VALUE,
          Duration.ofMinutes(1),
          false,
          List.of("PLAIN", "AMQPLAIN", "EXTERNAL"),
          null,
          Set.of(),
          new CertificateName.Common(),
          "here",
          "0",
          Map.of());

  private final Vertx vertx = Vertx.vertx();
  private final EventLoopGroup loop =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("pipes", true), LocalIoHandler.newFactory());
  private final BlockingQueue<CompletableFuture<Void>> endings = new LinkedBlockingQueue<>();
  private final Channel listener;

  PipedServer(Broker broker) {
    AmqpServer server = new AmqpServer(vertx, broker, OPTIONS, new Amqp10Protocol("v", 64, 256), 1);
    listener =
        new ServerBootstrap()
            .group(loop)
            .channel(LocalServerChannel.class)
            .childHandler(
                new ChannelInitializer<LocalChannel>() {
                  @Override
                  protected void initChannel(LocalChannel pipe) {
                    endings.add(server.serve(asSocket(pipe), null, false));
                  }
                })
            .bind(LocalAddress.ANY)
            .syncUninterruptibly()
            .channel();
  }

  private static NetSocketInternal asSocket(Channel pipe) {
    ChannelHandlerContext last =
        pipe.pipeline().addLast(new ChannelInboundHandlerAdapter()).lastContext();
    return (NetSocketInternal)
        Proxy.newProxyInstance(
            PipedServer.class.getClassLoader(),
            new Class<?>[] {NetSocketInternal.class},
            (socket, method, arguments) ->
                method.getName().endsWith("Address")
                    ? SocketAddress.inetSocketAddress(5672, "127.0.0.1")
                    : last);
  }

  /** Sends the bytes, hangs up, and waits until the server has given back what it held. */
  void converse(ByteBuf request, Replies replies, boolean awaitsClose) throws Exception {
    Channel client =
        new Bootstrap()
            .group(loop)
            .channel(LocalChannel.class)
            .handler(replies)
            .connect(listener.localAddress())
            .sync()
            .channel();
    CompletableFuture<Void> ended = endings.take();
    client.writeAndFlush(request).await();
    if (awaitsClose) {
      replies.closed.get(TIMEOUT_SECONDS, SECONDS);
    }
    client.close().sync();
    ended.get(TIMEOUT_SECONDS, SECONDS);
    replies.closed.get(TIMEOUT_SECONDS, SECONDS);
  }

  @Override
  public void close() {
    loop.shutdownGracefully(0, 0, SECONDS).syncUninterruptibly();
    vertx.close().await();
  }
}
