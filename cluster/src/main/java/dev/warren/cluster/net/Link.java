package dev.warren.cluster.net;

import dev.warren.broker.port.RecordCodec;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.stream.ChunkedStream;
import io.netty.handler.timeout.IdleState;
import io.netty.handler.timeout.IdleStateEvent;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection to another node. Any thread may send and call; all else is the network's thread.
 */
public final class Link extends SimpleChannelInboundHandler<ByteBuf> {
  private static final int HELLO = 1;
  private static final int PING = 2;
  private static final int CALL = 3;
  private static final int REPLY = 4;
  private static final int FAILURE = 5;
  private static final int MESSAGE = 6;

  /** A longer frame is encrypted piece by piece, so that the thread keeps serving other links. */
  private static final int PIECE_BYTES = 256 << 10;

  private final Network network;
  private final Channel channel;
  private final @Nullable String dialled;
  private final Map<Long, CompletableFuture<byte[]>> calls = new ConcurrentHashMap<>();
  private final AtomicLong lastCall = new AtomicLong();
  private Lane lane;
  private @Nullable Hello peer;

  /** Whether it ended because nothing came, and not because the other side hung up. */
  boolean timedOut;

  Link(Network network, Channel channel, @Nullable String dialled, Lane lane) {
    this.network = network;
    this.channel = channel;
    this.dialled = dialled;
    this.lane = lane;
  }

  public Member peer() {
    return Objects.requireNonNull(peer).member();
  }

  /** Whether the other node belonged to a cluster when it connected. */
  public boolean peerHasJoined() {
    return Objects.requireNonNull(peer).founding() != null;
  }

  public Lane lane() {
    return lane;
  }

  /** Whether this node dialled it. Requests go from the node that dialled. */
  public boolean isOutbound() {
    return dialled != null;
  }

  /** A buffer to fill and pass to {@link #send}. */
  public ByteBuf message(long expectedBytes) {
    return frame(MESSAGE, expectedBytes);
  }

  private ByteBuf frame(int kind, long expectedBytes) {
    return channel
        .alloc()
        .directBuffer(Math.toIntExact(32 + expectedBytes))
        .writeInt(0)
        .writeByte(kind);
  }

  public void send(ByteBuf frame) {
    frame.setInt(0, frame.readableBytes() - Integer.BYTES);
    var unused =
        channel.writeAndFlush(
            frame.readableBytes() > 4 * PIECE_BYTES
                ? new ChunkedStream(new ByteBufInputStream(frame, true), PIECE_BYTES)
                : frame);
  }

  /** Fails with an {@link IOException} if the link closes first, or the other side fails. */
  public CompletableFuture<byte[]> call(Service service, byte[] request) {
    return call(service, request.length, out -> out.writeBytes(request));
  }

  /** As {@link #call(Service, byte[])}, for a request that writes itself into the frame. */
  public CompletableFuture<byte[]> call(Service service, int bytes, Consumer<ByteBuf> request) {
    long id = lastCall.incrementAndGet();
    CompletableFuture<byte[]> reply = new CompletableFuture<>();
    calls.put(id, reply);
    var unused = reply.whenComplete((answer, failure) -> calls.remove(id));
    ByteBuf frame = frame(CALL, bytes).writeLong(id).writeByte(service.ordinal());
    request.accept(frame);
    send(frame);
    if (!channel.isActive()) {
      reply.completeExceptionally(closed());
    }
    return reply;
  }

  public void close() {
    // Past TLS, which would wait to say goodbye to a peer that may be gone.
    var unused = Objects.requireNonNull(channel.pipeline().firstContext()).close();
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    byte[] hello = RecordCodec.toBytes(network.hello());
    send(frame(HELLO, hello.length).writeByte(lane.ordinal()).writeBytes(hello));
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf frame) {
    int kind = frame.readByte();
    if (peer == null) {
      meet(kind, frame);
    } else if (kind == MESSAGE) {
      network.received(this, frame.retain());
    } else if (kind == CALL) {
      answer(frame.readLong(), frame.readByte(), ByteBufUtil.getBytes(frame));
    } else if (kind == REPLY || kind == FAILURE) {
      CompletableFuture<byte[]> waiting = calls.get(frame.readLong());
      if (waiting != null && kind == REPLY) {
        waiting.complete(ByteBufUtil.getBytes(frame));
      } else if (waiting != null) {
        waiting.completeExceptionally(new IOException(frame.toString(StandardCharsets.UTF_8)));
      }
    }
  }

  private void meet(int kind, ByteBuf frame) {
    if (kind != HELLO) {
      close();
      return;
    }
    Lane asked = Lane.values()[frame.readByte()];
    Hello other = RecordCodec.fromBytes(ByteBufUtil.getBytes(frame), Hello.class);
    String name = other.member().name();
    String objection =
        dialled != null && !dialled.equals(name)
            ? "it answers at the address of " + dialled
            : network.hello().objectionTo(other);
    if (objection != null) {
      network.warnOnce("Turned node " + name + " away: " + objection);
      close();
      return;
    }
    lane = dialled == null ? asked : lane;
    peer = other;
    network.opened(this);
  }

  private void answer(long id, int service, byte[] request) {
    var unused =
        network
            .serve(service, request)
            .whenComplete(
                (reply, failure) -> {
                  byte[] body =
                      failure == null ? reply : failure.toString().getBytes(StandardCharsets.UTF_8);
                  int kind = failure == null ? REPLY : FAILURE;
                  send(frame(kind, body.length).writeLong(id).writeBytes(body));
                });
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof IdleStateEvent idle && idle.state() == IdleState.READER_IDLE) {
      timedOut = true;
      close();
    } else if (event instanceof IdleStateEvent && peer != null) {
      send(frame(PING, 0));
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
    network.failed(channel, failure);
    close();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    calls.values().forEach(call -> call.completeExceptionally(closed()));
    if (peer != null) {
      network.closed(this);
    }
  }

  boolean wasOpened() {
    return peer != null;
  }

  private IOException closed() {
    return new IOException("the connection to " + channel.remoteAddress() + " is closed");
  }
}
