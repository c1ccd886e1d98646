package dev.warren.cluster.net;

import dev.warren.concurrent.UntilStopped;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoop;
import io.netty.channel.SingleThreadEventLoop;
import io.netty.handler.codec.TooLongFrameException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Deque;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends length-prefixed frames over a Netty TLS channel. Each byte that arrives is copied once. */
final class NettyConnection extends ChannelInboundHandlerAdapter implements Connection {
  private static final Logger LOG = LoggerFactory.getLogger(NettyConnection.class);

  /** This is above the size of the largest transaction. */
  private static final int MAX_FRAME_BYTES = 512 << 20;

  /** A frame is encrypted piece by piece as the socket drains, so it is never in memory twice. */
  private static final int PIECE_BYTES = 128 << 10;

  private final NettyPlatform platform;
  private final Channel channel;
  private final Listener listener;
  private final WarnOnce warnings;
  private final Deque<ByteBuf> unsent = new ArrayDeque<>();
  private boolean writing;
  private boolean writeAsked;
  private @Nullable ByteBuf arriving;
  private int length;
  private int lengthBytes;
  private long receivedBytes;

  NettyConnection(NettyPlatform platform, Channel channel, Listener listener, WarnOnce warnings) {
    this.platform = platform;
    this.channel = channel;
    this.listener = listener;
    this.warnings = warnings;
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    platform.guard(() -> listener.opened(this));
  }

  @Override
  public void send(ByteBuf frame) {
    enqueue(frame);
    write();
  }

  @Override
  public void sendSoon(ByteBuf frame) {
    enqueue(frame);
    if (!writeAsked) {
      writeAsked = true;
      new UntilStopped(
              ((SingleThreadEventLoop) channel.eventLoop())::executeAfterEventLoopIteration)
          .execute(
              () -> {
                writeAsked = false;
                write();
              });
    }
  }

  private void enqueue(ByteBuf frame) {
    if (channel.isActive()) {
      unsent.add(channel.alloc().directBuffer(Integer.BYTES).writeInt(frame.readableBytes()));
      unsent.add(frame);
    } else {
      frame.release();
    }
  }

  private void write() {
    if (writing) {
      return;
    }
    writing = true;
    while (!unsent.isEmpty() && channel.isWritable()) {
      while (!unsent.isEmpty() && channel.isWritable()) {
        ByteBuf next = unsent.getFirst();
        ByteBuf piece =
            next.readableBytes() > PIECE_BYTES
                ? next.readRetainedSlice(PIECE_BYTES)
                : unsent.removeFirst();
        channel.write(piece).addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
      }
      channel.flush();
    }
    writing = false;
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    write();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    ByteBuf in = (ByteBuf) message;
    receivedBytes += in.readableBytes();
    try {
      while (in.isReadable() && channel.isActive()) {
        if (arriving == null) {
          readLength(in);
        } else if (!arriving
            .writeBytes(in, Math.min(in.readableBytes(), arriving.maxWritableBytes()))
            .isWritable()) {
          ByteBuf whole = arriving;
          arriving = null;
          platform.guard(() -> listener.received(whole));
          whole.release();
        }
      }
    } finally {
      in.release();
    }
  }

  private void readLength(ByteBuf in) {
    length = length << 8 | in.readUnsignedByte();
    if (++lengthBytes == Integer.BYTES) {
      if (length <= 0 || length > MAX_FRAME_BYTES) {
        throw new TooLongFrameException("a frame claims " + length + " bytes");
      }
      arriving = channel.alloc().directBuffer(length, length);
      length = 0;
      lengthBytes = 0;
    }
  }

  @Override
  public long receivedBytes() {
    return receivedBytes;
  }

  @Override
  public void moveTo(Loop loop, Runnable then) {
    EventLoop target = ((NettyPlatform.NettyLoop) loop).thread;
    if (target.inEventLoop()) {
      then.run();
      return;
    }
    channel
        .deregister()
        .addListener(
            left ->
                target
                    .register(channel)
                    .addListener(
                        joined -> {
                          if (joined.isSuccess()) {
                            loop.execute(then);
                          }
                        }));
  }

  @Override
  public void close() {
    // Bypass the TLS handler, which would wait to send close_notify to a peer that may be gone.
    ChannelHandlerContext first = channel.pipeline().firstContext();
    if (first != null) {
      first.close().addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE);
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
    if (failure.getCause() instanceof SSLException
        && channel.remoteAddress() instanceof InetSocketAddress from) {
      warnings.once(
          "Turned away a connection with %s: it does not have this cluster's secret"
              .formatted(from.getHostString()));
    } else if (!(failure instanceof IOException)) {
      LOG.error("Closing the connection with {}", channel.remoteAddress(), failure);
    }
    close();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    unsent.forEach(ByteBuf::release);
    unsent.clear();
    if (arriving != null) {
      arriving.release();
      arriving = null;
    }
    platform.guard(() -> listener.closed(false));
  }
}
