package dev.warren.federation.endpoint;

import dev.warren.amqp10.codec.Descriptors;
import dev.warren.amqp10.codec.Performatives;
import dev.warren.amqp10.codec.Value;
import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.ReplyCode;
import dev.warren.concurrent.Futures;
import dev.warren.federation.definition.BrokerUri;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.util.collection.IntObjectHashMap;
import io.netty.util.collection.IntObjectMap;
import io.vertx.core.internal.net.NetSocketInternal;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.security.SaslCode;
import org.apache.qpid.protonj2.types.security.SaslInit;
import org.apache.qpid.protonj2.types.security.SaslMechanisms;
import org.apache.qpid.protonj2.types.security.SaslOutcome;
import org.apache.qpid.protonj2.types.transport.Begin;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.Open;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.jspecify.annotations.Nullable;

/**
 * A link's AMQP 1.0 connection to another broker, for the one address of its URI. Each channel is a
 * session. The socket is always read, since credit limits what arrives.
 */
final class Amqp10Endpoint extends SocketEndpoint {

  private static final int MIN_FRAME_BYTES = 512;

  final Amqp10Writer writer = new Amqp10Writer(out);
  final Amqp10Management management = new Amqp10Management(this);
  final IntObjectMap<Amqp10Session> sessions = new IntObjectHashMap<>();
  final IntObjectMap<Amqp10Session> sessionsByRemoteChannel = new IntObjectHashMap<>();

  private int channelMax;
  private long silentMs;
  private boolean awaitsHeader = true;
  private boolean inSasl = true;

  Amqp10Endpoint(
      RemoteDialer dialer,
      NetSocketInternal connected,
      BrokerUri uri,
      ClientIdentity identity,
      String password) {
    super(dialer, connected, uri, identity, password);
    writer.header(Amqp10Writer.SASL_HEADER);
  }

  String address() {
    return Objects.requireNonNull(uri.address());
  }

  @Override
  public boolean numbersLinks() {
    return false;
  }

  @Override
  public @Nullable String blockedReason() {
    for (Amqp10Session session : sessions.values()) {
      if (session.sender != null && session.sender.isStarved()) {
        return "it gives no credit";
      }
    }
    return null;
  }

  @Override
  public CompletableFuture<LinkChannel> openChannel() {
    return begin().thenApply(session -> new Amqp10Channel(this, session));
  }

  CompletableFuture<Amqp10Session> begin() {
    int number = 0;
    while (sessions.containsKey(number)) {
      number++;
    }
    if (closing || number > channelMax) {
      return CompletableFuture.failedFuture(
          new IOException(
              closing ? "the connection is closed" : "the broker allows too few sessions"));
    }
    Amqp10Session session = new Amqp10Session(this, number);
    sessions.put(number, session);
    return session.begun;
  }

  @Override
  public void consumeNothing(String queue, CompletableFuture<Void> ended) {
    Futures.onFailure(
        begin()
            .thenCompose(
                session -> {
                  session.receiver =
                      new Amqp10Receiver(
                          session, session.attach(Role.RECEIVER, address()), 0, (tag, bytes) -> {});
                  Futures.whenDone(ended, (done, failure) -> session.close());
                  return session.closed;
                }),
        ended::completeExceptionally);
  }

  @Override
  public void close() {
    if (!closing) {
      List.copyOf(sessions.values()).forEach(Amqp10Session::close);
      writer.frame(0, new Close());
      awaitClose();
    }
  }

  @Override
  void endChannels(Throwable reason) {
    List.copyOf(sessions.values()).forEach(session -> session.ended(reason));
  }

  private void authenticate(Object frame) throws IOException {
    if (frame instanceof SaslMechanisms offer) {
      identity.checkLogin(uri, socket.channel().remoteAddress());
      String mechanism =
          ClientHandshake.choose(
              Stream.of(offer.getSaslServerMechanisms()).map(Symbol::toString).toList(), uri);
      byte[] response =
          ClientHandshake.response(mechanism, uri.loginUser(), password).toByteArray();
      writer.frame(
          0,
          new SaslInit()
              .setMechanism(Symbol.valueOf(mechanism))
              .setHostname(uri.hostname())
              .setInitialResponse(new Binary(response)));
    } else if (!(frame instanceof SaslOutcome outcome)) {
      throw new IOException("the broker asks for more than a password");
    } else if (outcome.getCode() == SaslCode.OK) {
      writer.header(Amqp10Writer.AMQP_HEADER);
      writer.frame(0, greeting());
    } else {
      loginRefused();
      throw new AmqpException(ReplyCode.ACCESS_REFUSED, "the login was refused");
    }
  }

  private Open greeting() {
    Map<Symbol, Object> own = new LinkedHashMap<>();
    own.put(Symbol.valueOf("product"), "Warren");
    own.put(Symbol.valueOf("connection_name"), identity.name());
    if (identity.forwarded()) {
      own.put(Symbol.valueOf(LinkMethod.FORWARDED_PROPERTY), true);
    }
    return new Open()
        .setContainerId(uri.query().getOrDefault("container_id", UUID.randomUUID().toString()))
        .setHostname(uri.hostname())
        .setMaxFrameSize(ClientHandshake.FRAME_MAX)
        .setIdleTimeout(uri.idleTimeoutMs())
        .setProperties(own);
  }

  private void receive(int channel, Object frame, ByteBuf payload) throws IOException {
    if (frame instanceof Open open) {
      accept(open);
    } else if (frame instanceof Close close) {
      if (!closing) {
        writer.frame(0, new Close());
      }
      end(Amqp10Session.refusal(close.getError(), "the broker closed the connection"));
    } else if (!closing) {
      if (frame instanceof Begin begin && sessions.containsKey(begin.getRemoteChannel())) {
        sessionsByRemoteChannel.put(channel, sessions.get(begin.getRemoteChannel()));
      }
      Amqp10Session session = sessionsByRemoteChannel.get(channel);
      if (session == null) {
        throw new IOException("the broker sent a frame outside any session");
      }
      session.receive(frame, payload);
    }
  }

  private void accept(Open open) {
    FieldTable.Builder texts = FieldTable.builder();
    Map<Symbol, Object> given = Objects.requireNonNullElse(open.getProperties(), Map.of());
    for (String name : List.of("product", "version", "cluster_name")) {
      if (given.get(Symbol.valueOf(name)) instanceof String text) {
        texts.put(name, text);
      }
    }
    properties = texts.build();
    channelMax = open.getChannelMax();
    out.frameMax =
        (int)
            Math.max(MIN_FRAME_BYTES, Math.min(ClientHandshake.FRAME_MAX, open.getMaxFrameSize()));
    timer.cancel(false);
    long idleMs =
        open.getIdleTimeout() == 0
            ? uri.idleTimeoutMs()
            : Math.min(uri.idleTimeoutMs(), open.getIdleTimeout());
    long beatMs = Math.max(10, idleMs / 2);
    timer =
        socket
            .executor()
            .scheduleWithFixedDelay(() -> beat(beatMs), beatMs, beatMs, TimeUnit.MILLISECONDS);
    if (management.isOffered()) {
      keepTokenFresh();
    }
    opened.complete(this);
  }

  private void beat(long beatMs) {
    silentMs += beatMs;
    if (silentMs > 2L * uri.idleTimeoutMs()) {
      end(new IOException("the broker has been silent for " + 2L * uri.idleTimeoutMs() + " ms"));
    } else if (out.isWritable()) {
      writer.heartbeat();
    }
  }

  @Override
  void sendToken(String token) {
    Futures.onFailure(management.setToken(token), this::end);
  }

  /** Leaves the buffer at the payload. What comes with each message is read without a copy. */
  private static Object performativeOf(ByteBuf body) {
    Value performative = Value.at(body, 0, body.writerIndex());
    body.readerIndex(performative.end());
    long code = performative.descriptorCode();
    if (code == Descriptors.TRANSFER) {
      Value[] fields = performative.fields(10);
      return new Transfer()
          .setDeliveryId(fields[1].isNull() ? 0 : fields[1].number())
          .setMore(fields[5].isTrue())
          .setAborted(fields[9].isTrue());
    } else if (code == Descriptors.DISPOSITION) {
      Value[] fields = performative.fields(5);
      if (fields[0].isTrue()
          && !fields[4].isNull()
          && fields[4].descriptorCode() == Descriptors.ACCEPTED) {
        return new Disposition()
            .setRole(Role.RECEIVER)
            .setFirst(fields[1].number())
            .setLast(fields[fields[2].isNull() ? 1 : 2].number())
            .setSettled(fields[3].isTrue())
            .setState(Accepted.getInstance());
      }
    }
    return Performatives.decode(ByteBufUtil.getBytes(body, 0, performative.end()), false);
  }

  @Override
  void read(ByteBuf in) throws IOException {
    silentMs = 0;
    while (!closed.isDone() && in.readableBytes() >= Amqp10Writer.PREFIX_BYTES) {
      if (awaitsHeader) {
        awaitsHeader = false;
        if (in.readLong() != (inSasl ? Amqp10Writer.SASL_HEADER : Amqp10Writer.AMQP_HEADER)) {
          throw new IOException("the peer does not speak AMQP 1.0 with SASL, or expects TLS");
        }
        continue;
      }
      int start = in.readerIndex();
      int size = in.getInt(start);
      int offset = Integer.BYTES * in.getUnsignedByte(start + Integer.BYTES);
      if (offset < Amqp10Writer.PREFIX_BYTES || size < offset || size > ClientHandshake.FRAME_MAX) {
        throw new IOException("the broker sent a frame of an impossible size");
      } else if (in.readableBytes() < size) {
        return;
      }
      in.skipBytes(size);
      if (size > offset) {
        read(in.getUnsignedShort(start + 6), in.slice(start + offset, size - offset));
      }
    }
  }

  private void read(int channel, ByteBuf body) throws IOException {
    if (inSasl) {
      Object frame = Performatives.decode(ByteBufUtil.getBytes(body), true);
      inSasl = !(frame instanceof SaslOutcome);
      awaitsHeader = !inSasl;
      authenticate(frame);
    } else {
      receive(channel, performativeOf(body), body);
    }
  }

  @Override
  void notifyWritable() {
    List.copyOf(sessions.values()).forEach(Amqp10Session::resume);
  }
}
