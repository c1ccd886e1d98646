package dev.warren.server;

import dev.warren.broker.client.Session;
import dev.warren.broker.login.PermissionDenied;
import dev.warren.broker.login.Principal;
import dev.warren.broker.login.ProviderUnavailable;
import dev.warren.broker.login.Undecided;
import dev.warren.broker.report.ConnectionInfo;
import dev.warren.broker.report.SessionInfo;
import dev.warren.broker.session.SessionListener;
import dev.warren.broker.standby.SiteConnection;
import dev.warren.codec.AmqpException;
import dev.warren.codec.ConnectionMethod;
import dev.warren.codec.Frames;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.Method;
import dev.warren.codec.MethodType;
import dev.warren.codec.ReplyCode;
import dev.warren.concurrent.Futures;
import dev.warren.concurrent.LogEvents;
import io.netty.handler.ssl.SslHandler;
import io.vertx.core.internal.net.NetSocketInternal;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The state machine of one connection, from protocol header to close. It speaks AMQP 0-9-1 itself,
 * and leaves the frames of any other protocol to a handler. It runs on one event loop.
 */
final class Connection implements SessionListener {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
  private static final long CLOSE_WAIT_MS = 1_000;

  /** The header of AMQP 0-9, whose clients speak 0-9-1 well enough. */
  private static final long OLDER_PROTOCOL_HEADER = 0x414D5150_01010009L;

  private enum State {
    AWAITING_HEADER,
    HANDSHAKE,
    OPEN,
    /** One side has sent {@code connection.close}. Only that and its answer still count. */
    CLOSING,
    /** All further input is discarded. */
    DISCARDING
  }

  final SocketIo socket;
  final PendingReplies pendingReplies;
  final Handshake handshake;

  /** Set if the client speaks another protocol than AMQP 0-9-1. */
  OtherProtocol.@Nullable Handler other;

  private final ServerContext server;
  private final FrameDispatcher dispatcher;
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private State state = State.AWAITING_HEADER;
  private @Nullable Session session;
  private @Nullable Channels channels;

  /** Set in place of a session, if another site has dialled to be a standby or a primary. */
  private @Nullable SiteConnection otherSite;

  private boolean shuttingDown;

  Connection(NetSocketInternal netSocket, @Nullable SslHandler tls, ServerContext server) {
    this.server = server;
    this.socket = new SocketIo(netSocket, tls, server, this::caughtUp);
    this.pendingReplies = new PendingReplies(socket);
    this.handshake = new Handshake(this, server.broker, server.options);
    this.dispatcher = new FrameDispatcher(this, socket, pendingReplies);
  }

  void start() {
    socket.closeIn(server.options.handshakeTimeout().toMillis());
    server.connections.accepted(this);
  }

  /** Completes once the socket is closed and the session has given back what it held. */
  CompletableFuture<Void> ended() {
    return ended;
  }

  @Override
  public void caughtUp() {
    dispatcher.run();
  }

  /** Runs a task on this connection's loop, and then serves the waiting frames and flushes. */
  void runOnLoop(Runnable task) {
    socket
        .loop()
        .execute(
            () -> {
              task.run();
              caughtUp();
            });
  }

  boolean awaitsHeader() {
    return state == State.AWAITING_HEADER;
  }

  boolean isInHandshake() {
    return state == State.HANDSHAKE;
  }

  boolean isOpen() {
    return state == State.OPEN;
  }

  boolean takesFrames() {
    return state != State.DISCARDING && state != State.AWAITING_HEADER;
  }

  /** Returns whether the next frame waits for an alarm or for memory, which may take any time. */
  boolean isUnderPressure() {
    return channels != null && (channels.gate.isBlocked() || channels.bodies.isWaiting());
  }

  void receiveProtocolHeader(long header) {
    if (header == Frames.PROTOCOL_HEADER || header == OLDER_PROTOCOL_HEADER) {
      state = State.HANDSHAKE;
      send(handshake.start());
      return;
    }
    state = State.HANDSHAKE;
    other = server.otherProtocol.accept(header, new ClientSocket(this, server));
    if (other == null) {
      LOG.info("{}: closed, as it does not speak AMQP", this);
      socket.output.bufferFor(Frames.PROTOCOL_HEADER_SIZE).writeLong(Frames.PROTOCOL_HEADER);
      drop();
    }
  }

  FrameResult serve(Input frame) {
    if (frame.channel != 0 && frame.type != Frames.HEARTBEAT && channels != null) {
      return channels.serve(frame);
    }
    frame.consume();
    if (frame.channel == 0 && frame.type == Frames.METHOD) {
      serveMethod(Method.read(frame.payload()));
    } else if (state != State.CLOSING && (frame.isContent() || frame.channel != 0)) {
      close(FrameErrors.unexpected(frame.type, frame.payload()), null);
    }
    return FrameResult.DONE;
  }

  private void serveMethod(Method method) {
    try {
      if (method instanceof ConnectionMethod.Close) {
        closeAsAsked();
      } else if (state == State.CLOSING) {
        if (method instanceof ConnectionMethod.CloseOk) {
          drop();
        }
      } else if (state == State.HANDSHAKE) {
        handshake.receive(method);
      } else if (method instanceof LinkMethod.Standby standby && otherSite != null) {
        otherSite.receive(standby.part(), standby.last());
      } else if (method instanceof ConnectionMethod.UpdateSecret update && session != null) {
        pendingReplies.add(
            renew(update.newSecret().text()),
            done -> {
              if (state == State.OPEN) {
                send(new ConnectionMethod.UpdateSecretOk());
              }
            },
            refusal -> close(refusal, MethodType.CONNECTION_UPDATE_SECRET));
      } else {
        throw new AmqpException(
            ReplyCode.CHANNEL_ERROR, "unexpected method in connection state running");
      }
    } catch (AmqpException refusal) {
      close(refusal, method.type());
    }
  }

  void closeAsAsked() {
    boolean first = state != State.CLOSING;
    state = State.CLOSING;
    pendingReplies.add(closeSession(), done -> sendCloseOk(first), failure -> sendCloseOk(first));
  }

  Channels channels() {
    return Objects.requireNonNull(channels);
  }

  /** Completes with whether the new secret has replaced the old. */
  CompletableFuture<Boolean> renew(String secret) {
    Session open = Objects.requireNonNull(session);
    Principal user = open.context().principal();
    if (user.expiry() == null) {
      // A password does not expire, so there is nothing to renew.
      return CompletableFuture.completedFuture(false);
    }
    return handshake
        .login
        .logIn(user.name(), secret)
        .handleAsync(
            (next, failure) -> {
              Throwable cause = failure == null ? null : Futures.cause(failure);
              if (cause == null) {
                open.renew(next);
                return true;
              }
              LOG.warn(
                  "{}: the new secret of user '{}' is not taken: {}",
                  this,
                  user.name(),
                  cause.getMessage());
              // After an outage the client goes on with its old secret, and may try again.
              if (cause instanceof ProviderUnavailable) {
                return false;
              }
              throw new PermissionDenied(
                  ReplyCode.NOT_ALLOWED, "New secret was refused by one of the backends");
            },
            this::runOnLoop);
  }

  void open(Principal user, String vhost, int channelMax) {
    server.connections.admit(this, server.options.connectionMax());
    pendingReplies.add(
        Undecided.retryAction(this::runOnLoop, () -> enter(user, vhost, channelMax)),
        done -> {},
        refusal -> close(refusal, MethodType.CONNECTION_OPEN));
  }

  private void enter(Principal user, String vhost, int channelMax) {
    if (!isInHandshake()) {
      return;
    }
    if (other != null || handshake.clientProperties.get(LinkMethod.STANDBY_PROPERTY) == null) {
      session = server.broker.connect(user, vhost, socket.loop(), this);
      channels = new Channels(this, session, channelMax, server);
    } else {
      var transport = new StandbyTransport(this, user, server.broker.services().clock());
      if (!transport.isAllowed()) {
        throw new AmqpException(
            ReplyCode.ACCESS_REFUSED,
            "a standby must log in as an administrator, which user '" + user.name() + "' is not");
      }
      otherSite = server.broker.standby().connect(transport, false);
    }
    state = State.OPEN;
    server.connections.loggedIn(this);
    socket.loggedIn();
    if (other == null) {
      send(new ConnectionMethod.OpenOk());
    } else {
      other.opened(Objects.requireNonNull(session));
    }
    LOG.debug("{}: user '{}' entered vhost '{}'", this, user, vhost);
  }

  void send(ConnectionMethod method) {
    socket.output.method(0, method);
  }

  /** Sends the pending requests to the shards, and the pending output to the client. */
  void flush() {
    boolean takesDeliveries = other == null || other.flush();
    if (channels != null) {
      channels.gate.announce();
    }
    if (session != null) {
      session.flush();
    }
    if (socket.flush() && session != null && takesDeliveries) {
      session.deliveriesSent();
      session.flush();
    }
    if (session != null) {
      session.transferred(socket.receivedBytes, socket.output.sentBytes);
      socket.receivedBytes = 0;
      socket.output.sentBytes = 0;
    }
    if (channels != null) {
      channels.bodies.releaseUnused();
    }
  }

  @Override
  public void forcedClose(AmqpException reason) {
    close(reason, null);
  }

  @Override
  public ConnectionInfo info() {
    return ConnectionDescriber.of(
        socket, handshake, channels == null ? "running" : channels.gate.state());
  }

  @Override
  public List<SessionInfo> sessions() {
    return other == null ? List.of() : other.sessions();
  }

  /** Closes the connection because the broker is stopping. Any thread may call this. */
  void shutDown() {
    runOnLoop(
        () -> {
          shuttingDown = true;
          close(
              new AmqpException(
                  ReplyCode.CONNECTION_FORCED,
                  "broker forced connection closure with reason 'shutdown'"),
              null);
        });
  }

  /** Ends the connection with an error. */
  void close(AmqpException reason, @Nullable MethodType cause) {
    if (state == State.AWAITING_HEADER) {
      state = State.DISCARDING;
      socket.close();
    } else if (state == State.HANDSHAKE || state == State.OPEN) {
      handshake.auditIfRefusal(reason, cause);
      boolean quotesFrame = FrameErrors.quotesFrame(reason);
      if (!shuttingDown) {
        LogEvents.of("connection.error")
            .warn("{}: closing: {}", this, quotesFrame ? reason.code() : reason.getMessage());
      }
      state = State.CLOSING;
      socket.closeIn(CLOSE_WAIT_MS);
      // A failure is logged when the connection ends.
      Futures.logExpectedFailure(closeSession(), "close a session");
      if (other != null) {
        other.sendClose(reason);
        return;
      }
      send(
          new ConnectionMethod.Close(
              reason.code().code(),
              reason.replyText(),
              cause == null ? 0 : cause.classId(),
              cause == null ? 0 : cause.methodId()));
    }
  }

  /** As {@link #close}, for input that can no longer be split into frames. */
  void closeAndDiscardInput(AmqpException reason) {
    close(reason, reason.method());
    state = State.DISCARDING;
  }

  /**
   * Sends close-ok and lets the client hang up first, since one that closes from several threads
   * treats an EOF as an error.
   */
  private void sendCloseOk(boolean first) {
    if (other == null) {
      send(new ConnectionMethod.CloseOk());
    } else {
      other.sendClose(null);
    }
    if (first) {
      socket.setDeadline(CLOSE_WAIT_MS, () -> runOnLoop(this::drop));
    }
  }

  /** Closes the socket once the output is written, without a {@code connection.close}. */
  void drop() {
    state = State.DISCARDING;
    socket.closeAfterWrites();
  }

  /** Closes the socket at once, after an internal error. */
  void abort(Throwable fault) {
    state = State.DISCARDING;
    socket.close();
    LOG.error("{}: closed after an internal error", this, fault);
  }

  private CompletableFuture<Void> closeSession() {
    server.connections.left(this);
    if (otherSite != null) {
      otherSite.closed("the connection was cut");
    }
    if (other != null) {
      other.abandon();
    }
    if (channels != null) {
      channels.abandon();
      channels = null;
    }
    return session == null ? CompletableFuture.completedFuture(null) : session.close(shuttingDown);
  }

  /** Releases the session, once the socket is closed and no more of its input will be served. */
  void end() {
    state = State.DISCARDING;
    socket.input.discard();
    Futures.logFailure(
        closeSession()
            .whenComplete(
                (done, failure) -> {
                  server.connections.ended(this);
                  ended.complete(null);
                }),
        "close a session");
  }

  @Override
  public String toString() {
    return socket.toString();
  }
}
