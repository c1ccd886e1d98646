package dev.warren.server;

import dev.warren.codec.Frames;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.channel.WriteBufferWaterMark;
import io.vertx.core.internal.net.NetSocketInternal;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One socket: its bytes in and out, and its heartbeats. It sits in the Netty pipeline ahead of
 * Vert.x's own handler, which would copy each read to the heap.
 */
final class Wire extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(Wire.class);

  /** Before a login, frames and therefore buffers stay small. */
  private static final int FIRST_FRAME_MAX = 8192;

  private static final int LARGEST_READ_BYTES = 256 << 10;
  private static final WriteBufferWaterMark WATER_MARK =
      new WriteBufferWaterMark(32 << 10, 256 << 10);

  /** Heartbeats are checked twice an interval, and two intervals of silence end a connection. */
  private static final int SILENT_CHECKS = 4;

  final Input input;
  final Output output;

  private final ChannelHandlerContext context;
  private final Runnable onActivity;
  private final String name;
  private @Nullable Future<?> heartbeats;
  private int silentChecks;
  private boolean paused;
  private boolean closed;

  /**
   * Takes over a socket.
   *
   * @param onActivity runs when bytes have arrived, the socket has drained, or it has closed
   */
  Wire(NetSocketInternal socket, Runnable onActivity) {
    this.onActivity = onActivity;
    this.name = socket.remoteAddress() + " -> " + socket.localAddress();
    ChannelHandlerContext vertx = socket.channelHandlerContext();
    vertx.pipeline().addBefore(vertx.name(), "amqp", this);
    this.context = vertx.pipeline().context(this);
    this.input = new Input(context.alloc(), FIRST_FRAME_MAX);
    this.output = new Output(context);
    context.channel().config().setWriteBufferWaterMark(WATER_MARK);
  }

  EventLoop loop() {
    return context.channel().eventLoop();
  }

  void tuned(int frameMax, int heartbeatSeconds) {
    input.frameMax = frameMax;
    output.frameMax = frameMax;
    if (heartbeatSeconds > 0) {
      long periodMs = heartbeatSeconds * 500L;
      heartbeats =
          loop().scheduleWithFixedDelay(this::beat, periodMs, periodMs, TimeUnit.MILLISECONDS);
    }
  }

  private void beat() {
    // While we are not reading, the silence is ours.
    silentChecks = paused ? 0 : silentChecks + 1;
    if (silentChecks > SILENT_CHECKS) {
      LOG.warn("{}: closed, as the client has missed its heartbeats", this);
      close();
      return;
    }
    if (!output.wrote && context.channel().isWritable()) {
      Frames.writeHeartbeat(output.room(Frames.OVERHEAD));
      onActivity.run();
    }
    output.wrote = false;
  }

  @Override
  public void channelRead(ChannelHandlerContext unused, Object bytes) {
    silentChecks = 0;
    input.add((ByteBuf) bytes);
    onActivity.run();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext unused) {
    if (context.channel().isWritable()) {
      // Later, since this may be in the middle of a flush.
      loop().execute(onActivity);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext unused) {
    closed = true;
    if (heartbeats != null) {
      heartbeats.cancel(false);
    }
    onActivity.run();
    context.fireChannelInactive();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext unused, Throwable failure) {
    LOG.debug("{}: {}", this, failure.toString());
    close();
  }

  /** Lets reads grow, now that the client is known. */
  void trust() {
    context
        .channel()
        .config()
        .setRecvByteBufAllocator(new AdaptiveRecvByteBufAllocator(256, 2048, LARGEST_READ_BYTES));
  }

  /** Stops reading once enough is waiting that cannot be dealt with now. */
  void throttle(boolean stuck) {
    boolean pause = stuck && input.waitingBytes() > input.frameMax;
    if (pause != paused) {
      paused = pause;
      context.channel().config().setAutoRead(!pause);
    }
  }

  boolean isClosed() {
    return closed;
  }

  /** Closes once what the socket has been given is written. */
  void closeAfterWrites() {
    output.flush();
    context.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
  }

  void close() {
    var unused = context.close();
  }

  @Override
  public String toString() {
    return name;
  }
}
