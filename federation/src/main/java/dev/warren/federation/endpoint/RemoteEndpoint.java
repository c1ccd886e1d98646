package dev.warren.federation.endpoint;

import dev.warren.amqp10.codec.PercentEncoding;
import dev.warren.codec.ChannelMethod;
import dev.warren.codec.ConnectionMethod;
import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Frames;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.Method;
import dev.warren.codec.Octets;
import dev.warren.codec.ReplyCode;
import dev.warren.concurrent.Futures;
import dev.warren.federation.definition.BrokerUri;
import io.netty.buffer.ByteBuf;
import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
import io.vertx.core.internal.net.NetSocketInternal;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A link's AMQP 0-9-1 connection to another broker. The socket is always read, since the prefetch
 * limits what arrives.
 */
final class RemoteEndpoint extends SocketEndpoint {

  /** A heartbeat goes out twice in an interval, and two silent intervals end the connection. */
  private static final int SILENT_BEATS = 4;

  final IntObjectMap<RemoteChannel> channels = new IntObjectHashMap<>();

  Consumer<LinkMethod.Standby> onStandby = part -> {};

  private @Nullable String blocked;

  private int channelMax;
  private int silentBeats;

  RemoteEndpoint(
      RemoteDialer dialer,
      NetSocketInternal connected,
      BrokerUri uri,
      ClientIdentity identity,
      String password) {
    super(dialer, connected, uri, identity, password);
    out.bufferFor(Frames.PROTOCOL_HEADER_SIZE).writeLong(Frames.PROTOCOL_HEADER);
  }

  @Override
  public boolean numbersLinks() {
    return peerCan(LinkMethod.CAPABILITY);
  }

  boolean peerCan(String capability) {
    return properties.get("capabilities") instanceof FieldValue.Table capabilities
        && FieldValue.of(true).equals(capabilities.value().get(capability));
  }

  @Override
  public @Nullable String blockedReason() {
    return blocked;
  }

  @Override
  public CompletableFuture<LinkChannel> openChannel() {
    int number = 1;
    while (channels.containsKey(number)) {
      number++;
    }
    if (closing || number > channelMax) {
      return CompletableFuture.failedFuture(
          new IOException(closing ? "the connection is closed" : "no more channels are allowed"));
    }
    RemoteChannel channel = new RemoteChannel(this, number, socket.alloc());
    channels.put(number, channel);
    return channel.call(new ChannelMethod.Open()).thenApply(open -> channel);
  }

  /** RabbitMQ 3 takes credit as a consumer argument. RabbitMQ 4 has it only in AMQP 1.0. */
  @Override
  public void consumeNothing(String queue, CompletableFuture<Void> ended) {
    CompletableFuture<?> begun;
    if (String.valueOf(properties.text("version")).startsWith("3.")) {
      FieldTable none = FieldTable.builder().put("credit", 0L).put("drain", false).build();
      FieldTable arguments = FieldTable.EMPTY.with("x-credit", FieldValue.of(none));
      begun =
          onOwnChannel(
              channel ->
                  channel
                      .consume(queue, "standby", 1, arguments)
                      .thenCompose(ok -> CompletableFuture.anyOf(ended, channel.closed())));
    } else {
      BrokerUri sameLogin = uri.withAmqp10Address("/queues/" + PercentEncoding.encode(queue));
      // It connects to the very address that this login was checked against.
      InetSocketAddress remote = (InetSocketAddress) socket.channel().remoteAddress();
      begun =
          dialer
              .connect(sameLogin, remote.getAddress().getHostAddress(), identity, password)
              .thenCompose(
                  second -> {
                    Futures.whenDone(ended, (done, failure) -> second.close());
                    second.consumeNothing(queue, ended);
                    return second.closed();
                  });
    }
    Futures.onFailure(begun, ended::completeExceptionally);
  }

  @Override
  public void close() {
    if (!closing) {
      out.method(0, new ConnectionMethod.Close(ReplyCode.REPLY_SUCCESS.code(), "Goodbye", 0, 0));
      awaitClose();
      endChannels(new IOException("the connection is closed"));
    }
  }

  @Override
  void endChannels(Throwable reason) {
    List.copyOf(channels.values()).forEach(channel -> channel.end(reason));
  }

  private void receive(Method method) {
    if (method instanceof ConnectionMethod.Start start) {
      properties = start.serverProperties();
      identity.checkLogin(uri, socket.channel().remoteAddress());
      out.method(0, ClientHandshake.answer(start, uri, identity, password));
    } else if (method instanceof ConnectionMethod.Tune tune) {
      ConnectionMethod.TuneOk agreed = ClientHandshake.answer(tune, uri);
      channelMax = agreed.channelMax();
      out.frameMax = (int) agreed.frameMax();
      out.method(0, agreed);
      out.method(0, new ConnectionMethod.Open(uri.vhost()));
      Futures.onSuccess(opened, done -> startHeartbeats(agreed.heartbeatSeconds()));
    } else if (method instanceof ConnectionMethod.OpenOk) {
      timer.cancel(false);
      keepTokenFresh();
      opened.complete(this);
    } else if (method instanceof LinkMethod.Standby part) {
      onStandby.accept(part);
    } else if (method instanceof ConnectionMethod.Blocked block) {
      blocked = block.reason();
    } else if (method instanceof ConnectionMethod.Unblocked) {
      blocked = null;
      notifyWritable();
    } else if (method instanceof ConnectionMethod.Close close) {
      out.method(0, new ConnectionMethod.CloseOk());
      if (!opened.isDone()) {
        loginRefused();
      }
      end(Failures.refusal(close.replyCode(), close.replyText()));
    } else if (!(method instanceof ConnectionMethod.UpdateSecretOk)) {
      end(new IOException("the broker sent " + method.type()));
    }
  }

  @Override
  void sendToken(String token) {
    out.method(0, new ConnectionMethod.UpdateSecret(Octets.of(token), "the token is renewed"));
  }

  private void startHeartbeats(int seconds) {
    if (closing) {
      return;
    }
    long beatMs = seconds * 1000L / 2;
    Runnable beat =
        () -> {
          if (++silentBeats > SILENT_BEATS) {
            end(new IOException("the broker has been silent for " + 2 * seconds + " s"));
          } else if (out.isWritable()) {
            Frames.writeHeartbeat(out.bufferFor(Frames.OVERHEAD));
          }
        };
    timer = socket.executor().scheduleWithFixedDelay(beat, beatMs, beatMs, TimeUnit.MILLISECONDS);
  }

  @Override
  void notifyWritable() {
    List.copyOf(channels.values()).forEach(channel -> channel.listener.writable());
  }

  @Override
  void read(ByteBuf in) throws IOException {
    silentBeats = 0;
    while (!closed.isDone() && in.readableBytes() >= Frames.PREFIX_SIZE) {
      int start = in.readerIndex();
      int type = in.getUnsignedByte(start);
      int size = in.getInt(start + 3);
      int payload = start + Frames.PREFIX_SIZE;
      if (type > Frames.HEARTBEAT || size < 0 || size > ClientHandshake.FRAME_MAX) {
        throw new IOException("the peer does not speak AMQP 0-9-1, or expects TLS");
      } else if (in.readableBytes() < size + Frames.OVERHEAD) {
        return;
      } else if (in.getUnsignedByte(payload + size) != Frames.END) {
        throw new IOException("a frame has no end marker");
      }
      in.skipBytes(size + Frames.OVERHEAD);
      int number = in.getUnsignedShort(start + 1);
      RemoteChannel channel = channels.get(number);
      if (channel != null) {
        channel.receive(type, in, payload, size);
      } else if (number == 0 && type == Frames.METHOD) {
        receive(Method.read(in.slice(payload, size)));
      }
    }
  }
}
