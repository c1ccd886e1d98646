package dev.warren.cluster.net;

import dev.warren.concurrent.Futures;
import dev.warren.concurrent.UntilStopped;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslContext;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.FastThreadLocalThread;
import io.netty.util.concurrent.GlobalEventExecutor;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.SecureRandom;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The {@link Platform} of a real node: Netty's event loops, and TCP with the cluster's TLS. */
public final class NettyPlatform implements Platform, AutoCloseable {
  private static final int CONNECT_TIMEOUT_MS = 1_500;
  private static final long CLOSE_WAIT_MS = 3_000;

  private final ClusterTls tls;
  private final Consumer<Throwable> onFailure;
  private final WarnOnce warnings = new WarnOnce();
  private final Random random = new SecureRandom();
  private final ChannelGroup channels = new DefaultChannelGroup(GlobalEventExecutor.INSTANCE, true);
  private final List<EventLoopGroup> loops = new CopyOnWriteArrayList<>();
  private final List<ExecutorService> workers = new CopyOnWriteArrayList<>();
  private final ExecutorService lookups =
      Executors.newCachedThreadPool(new DefaultThreadFactory("warren-lookup", true));
  private volatile boolean closing;

  public NettyPlatform(ClusterTls tls, Consumer<Throwable> onFailure) {
    this.tls = tls;
    this.onFailure = onFailure;
  }

  /** Wraps a Netty event loop, so that a link set's connections need no thread of their own. */
  final class NettyLoop implements Loop {
    final EventLoop thread;

    private NettyLoop(EventLoop thread) {
      this.thread = thread;
    }

    @Override
    public void execute(Runnable task) {
      new UntilStopped(thread).execute(() -> guard(task));
    }

    @Override
    public void schedule(long delayMs, Runnable task) {
      Executor later =
          guarded -> {
            Futures.after(thread, delayMs, guarded);
          };
      new UntilStopped(later).execute(() -> guard(task));
    }
  }

  void guard(Runnable task) {
    try {
      if (!closing) {
        task.run();
      }
    } catch (RuntimeException | Error e) {
      onFailure.accept(e);
    }
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public Random random() {
    return random;
  }

  @Override
  public Loop newLoop(String name) {
    ThreadFactory named = task -> new FastThreadLocalThread(task, "warren-" + name);
    EventLoopGroup group = new MultiThreadIoEventLoopGroup(1, named, NioIoHandler.newFactory());
    loops.add(group);
    return new NettyLoop(group.next());
  }

  @Override
  public Executor newWorker(String name) {
    var worker =
        new ThreadPoolExecutor(
            1,
            1,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            task -> new Thread(task, "warren-" + name));
    worker.allowCoreThreadTimeOut(true);
    workers.add(worker);
    return task -> new UntilStopped(worker).execute(() -> guard(task));
  }

  @Override
  public void listen(InetSocketAddress address, Loop loop, Supplier<Connection.Listener> listeners)
      throws IOException {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(((NettyLoop) loop).thread)
            .channel(NioServerSocketChannel.class)
            .childHandler(initializer(tls.server(), listeners))
            .bind(resolve(address))
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new IOException(
          "cannot listen for the cluster on %s:%d: %s"
              .formatted(address.getHostString(), address.getPort(), bound.cause()));
    }
    channels.add(bound.channel());
  }

  @Override
  public void connect(InetSocketAddress address, Loop loop, Connection.Listener listener) {
    new UntilStopped(lookups)
        .execute(
            () -> {
              InetSocketAddress found = resolve(address);
              loop.execute(() -> connectTo(found, (NettyLoop) loop, listener));
            });
  }

  private void connectTo(InetSocketAddress address, NettyLoop loop, Connection.Listener listener) {
    if (address.isUnresolved()) {
      warnings.once("Cannot find the host " + address.getHostString() + " of a node");
      loop.schedule(CONNECT_TIMEOUT_MS, () -> listener.closed(true));
      return;
    }
    new Bootstrap()
        .group(loop.thread)
        .channel(NioSocketChannel.class)
        .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_TIMEOUT_MS)
        .handler(initializer(tls.client(), () -> listener))
        .connect(address)
        .addListener(
            dial -> {
              if (!dial.isSuccess()) {
                guard(() -> listener.closed(dial.cause() instanceof ConnectTimeoutException));
              }
            });
  }

  private static InetSocketAddress resolve(InetSocketAddress address) {
    return new InetSocketAddress(address.getHostString(), address.getPort());
  }

  private ChannelInitializer<Channel> initializer(
      SslContext tls, Supplier<Connection.Listener> listeners) {
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(Channel channel) {
        channel.config().setOption(ChannelOption.TCP_NODELAY, true);
        channel
            .config()
            .setRecvByteBufAllocator(new AdaptiveRecvByteBufAllocator(512, 4096, 256 << 10));
        channel
            .pipeline()
            .addLast(
                tls.newHandler(channel.alloc()),
                new NettyConnection(NettyPlatform.this, channel, listeners.get(), warnings));
        // This comes last, since it closes the channel if the platform has closed.
        channels.add(channel);
      }
    };
  }

  /** Tasks that have not begun are dropped. */
  @Override
  public void close() {
    closing = true;
    // A loop that is shut down at once may leave its channels open, and the port taken.
    channels.close().awaitUninterruptibly(CLOSE_WAIT_MS);
    lookups.shutdown();
    workers.forEach(ExecutorService::shutdown);
    loops.stream()
        .map(loop -> loop.shutdownGracefully(0, 1, TimeUnit.SECONDS))
        .toList()
        .forEach(stop -> stop.awaitUninterruptibly());
  }
}
