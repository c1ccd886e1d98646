package dev.warren.cluster.net;

import dev.warren.broker.port.RecordCodec;
import dev.warren.broker.port.UntilStopped;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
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
import io.netty.handler.stream.ChunkedWriteHandler;
import io.netty.handler.timeout.IdleStateHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** This node's cluster port, and a standing connection to each other node in each lane. */
public final class Network implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Network.class);
  private static final long PING_MS = 500;
  private static final long SILENCE_MS = 3_000;
  private static final long REDIAL_MS = 100;
  private static final int MOST_WARNINGS = 1_000;

  private record Endpoint(String node, Lane lane) {}

  private final EventLoopGroup threads =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("warren-cluster"), NioIoHandler.newFactory());
  private final EventLoop loop = threads.next();
  private final ChannelGroup channels = new DefaultChannelGroup(loop, true);
  private final SharedKey key;
  private final Supplier<Hello> hello;
  private final Executor workers;
  private final Map<Service, Function<byte[], CompletableFuture<byte[]>>> services =
      new ConcurrentHashMap<>();
  private final List<NetworkListener> listeners = new CopyOnWriteArrayList<>();
  private final Map<String, InetSocketAddress> addresses = new ConcurrentHashMap<>();
  private final Map<Endpoint, Link> outbound = new ConcurrentHashMap<>();
  private final Map<Endpoint, Link> inbound = new ConcurrentHashMap<>();
  private final Set<String> refusing = ConcurrentHashMap.newKeySet();
  private final Set<String> forgotten = ConcurrentHashMap.newKeySet();
  private final Set<String> warned = ConcurrentHashMap.newKeySet();
  private volatile boolean closing;
  private volatile NetworkListener.Receiver receiver = (link, message) -> message.release();

  /**
   * Opens nothing yet.
   *
   * @param workers for what may block, such as looking up a host name
   */
  public Network(SharedKey key, Supplier<Hello> hello, Executor workers) {
    this.key = key;
    this.hello = hello;
    this.workers = workers;
    offer(
        Service.GREET, none -> CompletableFuture.completedFuture(RecordCodec.toBytes(hello.get())));
  }

  /** The one thread that all links and listeners run on. */
  public EventLoop loop() {
    return loop;
  }

  /** Answers a service's calls. The function runs on the network's thread. */
  public void offer(Service service, Function<byte[], CompletableFuture<byte[]>> answer) {
    services.put(service, answer);
  }

  public void addListener(NetworkListener listener) {
    listeners.add(listener);
  }

  public void receiveWith(NetworkListener.Receiver messages) {
    receiver = messages;
  }

  public void listen(InetSocketAddress address) throws IOException {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loop)
            .channel(NioServerSocketChannel.class)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    prepare(channel, null, Lane.DATA);
                  }
                })
            .bind(resolve(address))
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new IOException(
          "cannot listen for the cluster on %s:%d: %s"
              .formatted(address.getHostString(), address.getPort(), bound.cause()));
    }
    channels.add(bound.channel());
  }

  private static InetSocketAddress resolve(InetSocketAddress address) {
    return new InetSocketAddress(address.getHostString(), address.getPort());
  }

  private void prepare(Channel channel, @Nullable String dialled, Lane lane) {
    channel.config().setOption(ChannelOption.TCP_NODELAY, true);
    channel
        .config()
        .setRecvByteBufAllocator(new AdaptiveRecvByteBufAllocator(512, 4096, 256 << 10));
    channel
        .pipeline()
        .addLast(new IdleStateHandler(SILENCE_MS, PING_MS, 0, TimeUnit.MILLISECONDS))
        .addLast((dialled == null ? key.server() : key.client()).newHandler(channel.alloc()))
        .addLast(new ChunkedWriteHandler(), new FrameSplitter())
        .addLast(new Link(this, channel, dialled, lane));
    // Last, since this closes it if the network has closed.
    channels.add(channel);
  }

  /** Keeps connections to this node from now on. */
  public void dial(String node, InetSocketAddress address) {
    forgotten.remove(node);
    if (addresses.put(node, address) == null) {
      for (Lane lane : Lane.values()) {
        redial(new Endpoint(node, lane), 0);
      }
    }
  }

  /** Stops dialling a node that has left the cluster. Its present connections run out. */
  public void forget(String node) {
    forgotten.add(node);
  }

  private void redial(Endpoint to, long delayMs) {
    if (!closing) {
      var unused =
          loop.schedule(() -> workers.execute(() -> connect(to)), delayMs, TimeUnit.MILLISECONDS);
    }
  }

  private void connect(Endpoint to) {
    if (forgotten.contains(to.node)) {
      redial(to, 5 * REDIAL_MS);
      return;
    }
    InetSocketAddress address = resolve(Objects.requireNonNull(addresses.get(to.node)));
    if (address.isUnresolved()) {
      warnOnce("Cannot find the host " + address.getHostString() + " of node " + to.node);
      redial(to, SILENCE_MS);
      return;
    }
    // On the loop, so that it cannot be under way while that stops.
    new UntilStopped(loop)
        .execute(
            () -> {
              if (!closing) {
                connect(to, address);
              }
            });
  }

  private void connect(Endpoint to, InetSocketAddress address) {
    new Bootstrap()
        .group(loop)
        .channel(NioSocketChannel.class)
        .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) SILENCE_MS / 2)
        .handler(
            new ChannelInitializer<>() {
              @Override
              protected void initChannel(Channel channel) {
                prepare(channel, to.node, to.lane);
              }
            })
        .connect(address)
        .addListener((ChannelFuture dial) -> dialled(to, dial));
  }

  private void dialled(Endpoint to, ChannelFuture dial) {
    Link link = dial.isSuccess() ? dial.channel().pipeline().get(Link.class) : null;
    if (link == null) {
      missed(to, dial.cause() instanceof ConnectTimeoutException, REDIAL_MS);
      return;
    }
    dial.channel()
        .closeFuture()
        .addListener(
            closed -> {
              if (link.wasOpened()) {
                redial(to, 0);
              } else {
                // A handshake costs both sides, so one that fails is not repeated as quickly.
                missed(to, link.timedOut, 5 * REDIAL_MS);
              }
            });
  }

  private void missed(Endpoint to, boolean silent, long delayMs) {
    if (silent) {
      refusing.remove(to.node);
    } else if (to.lane == Lane.CONSENSUS) {
      refusing.add(to.node);
      listeners.forEach(listener -> listener.refused(to.node));
    }
    redial(to, delayMs);
  }

  public @Nullable Link to(String node, Lane lane) {
    return outbound.get(new Endpoint(node, lane));
  }

  /** Whether this very member answers, and not an earlier or later one of its name. */
  public boolean reaches(Member member) {
    Link link = to(member.name(), Lane.CONSENSUS);
    return link != null && link.peer().id().equals(member.id());
  }

  public boolean reaches(String node) {
    return to(node, Lane.CONSENSUS) != null;
  }

  /** Whether the last try to reach this node was refused, as opposed to unanswered. */
  public boolean isRefusing(String node) {
    return refusing.contains(node);
  }

  /** The connections that other nodes have made in this lane. */
  public List<Link> from(Lane lane) {
    return inbound.values().stream().filter(link -> link.lane() == lane).toList();
  }

  public CompletableFuture<byte[]> call(String node, Lane lane, Service service, byte[] request) {
    Link link = to(node, lane);
    return link == null
        ? CompletableFuture.failedFuture(new IOException("node " + node + " cannot be reached"))
        : link.call(service, request);
  }

  Hello hello() {
    return hello.get();
  }

  void opened(Link link) {
    String node = link.peer().name();
    Link replaced =
        (link.isOutbound() ? outbound : inbound).put(new Endpoint(node, link.lane()), link);
    if (replaced != null) {
      // Its node has given it up. Listeners hear of that before they hear of the new one.
      listeners.forEach(listener -> listener.closed(replaced));
      replaced.close();
    }
    if (link.isOutbound() && link.lane() == Lane.CONSENSUS) {
      refusing.remove(node);
      LOG.info("Connected to node {}", node);
    }
    listeners.forEach(listener -> listener.opened(link));
  }

  void closed(Link link) {
    String node = link.peer().name();
    if ((link.isOutbound() ? outbound : inbound).remove(new Endpoint(node, link.lane()), link)) {
      if (link.isOutbound() && link.lane() == Lane.CONSENSUS && !closing) {
        LOG.warn("Lost the connection to node {}", node);
      }
      listeners.forEach(listener -> listener.closed(link));
    }
  }

  void received(Link link, ByteBuf message) {
    receiver.received(link, message);
  }

  CompletableFuture<byte[]> serve(int service, byte[] request) {
    var answer = service < Service.values().length ? services.get(Service.values()[service]) : null;
    return answer == null
        ? CompletableFuture.failedFuture(new IOException("service " + service + " is not offered"))
        : CompletableFuture.completedFuture(request).thenCompose(answer);
  }

  void failed(Channel channel, Throwable failure) {
    if (failure.getCause() instanceof SSLException
        && channel.remoteAddress() instanceof InetSocketAddress from) {
      warnOnce(
          "Turned away a connection with %s: it does not have this cluster's secret"
              .formatted(from.getHostString()));
    } else if (!(failure instanceof IOException)) {
      LOG.error("Closing the connection with {}", channel.remoteAddress(), failure);
    }
  }

  void warnOnce(String warning) {
    if (warned.size() < MOST_WARNINGS && warned.add(warning)) {
      LOG.warn("{}", warning);
    }
  }

  @Override
  public void close() {
    closing = true;
    // A loop that is shut down at once may leave its channels open, and the port taken.
    channels.close().awaitUninterruptibly(SILENCE_MS);
    threads.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
  }
}
