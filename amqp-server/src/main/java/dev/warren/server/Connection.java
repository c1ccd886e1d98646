package dev.warren.server;

import dev.warren.broker.Broker;
import dev.warren.broker.client.Session;
import dev.warren.broker.client.SessionListener;
import dev.warren.broker.pressure.Budget;
import dev.warren.codec.AmqpException;
import dev.warren.codec.ConnectionMethod;
import dev.warren.codec.Frames;
import dev.warren.codec.Method;
import dev.warren.codec.MethodType;
import dev.warren.codec.ReplyCode;
import io.vertx.core.internal.net.NetSocketInternal;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client, from protocol header to close, on one event loop. Frames are served strictly in
 * order: while one waits for the broker, the rest wait in the input.
 */
final class Connection implements SessionListener {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
  private static final long CLOSE_WAIT_MS = 1_000;

  /** What clients of AMQP 0-9 send. They speak 0-9-1 well enough. */
  private static final long OLDER_PROTOCOL_HEADER = 0x414D5150_01010009L;

  private enum State {
    AWAITING_HEADER,
    HANDSHAKE,
    OPEN,
    /** One side has sent {@code connection.close}. Only that and its answer still count. */
    CLOSING,
    /** Input means nothing any more. */
    DEAF
  }

  final Wire wire;
  final Handshake handshake;
  final Arrivals arrivals;

  private final NetSocketInternal socket;
  private final Broker broker;
  private final ServerOptions options;
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private State state = State.AWAITING_HEADER;
  private @Nullable Future<?> deadline;
  private @Nullable Session session;
  private @Nullable Channels channels;
  private int channelMax;
  private int awaited;
  private boolean serving;
  private boolean toldBlocked;
  private boolean blocked;
  private boolean shuttingDown;

  Connection(NetSocketInternal socket, Broker broker, ServerOptions options, Budget bodies) {
    this.socket = socket;
    this.broker = broker;
    this.options = options;
    this.wire = new Wire(socket, this::caughtUp);
    this.handshake = new Handshake(this, broker, options);
    this.arrivals = new Arrivals(this, bodies);
  }

  void start() {
    closeSocketIn(options.handshakeTimeout().toMillis());
  }

  /** Completes once the socket is closed and the session has given back what it held. */
  CompletableFuture<Void> ended() {
    return ended;
  }

  /** Serves what has arrived, and sends what that and the session's events have produced. */
  @Override
  public void caughtUp() {
    if (serving) {
      return;
    }
    serving = true;
    boolean stuck;
    boolean wasClogged;
    do {
      stuck = !serveInput();
      wasClogged = wire.output.isClogged();
      wire.input.trim();
      flush();
    } while (wasClogged && !wire.output.isClogged());
    wire.throttle(stuck);
    serving = false;
    // What a client sent before it hung up still counts, unless an alarm holds it up.
    if (wire.isClosed() && (!stuck || blocked || arrivals.isWaiting())) {
      end();
    }
  }

  private void flush() {
    if (session != null) {
      announceAlarm(session.alarm());
      session.flush();
    }
    if (wire.isClosed()) {
      wire.output.discard();
    } else if (wire.output.flush() && session != null) {
      session.deliveriesSent();
      session.flush();
    }
  }

  /** Returns false if it had to stop before the end of the input. */
  private boolean serveInput() {
    Input input = wire.input;
    try {
      if (state == State.AWAITING_HEADER && input.waitingBytes() >= Frames.PROTOCOL_HEADER_SIZE) {
        greet(input.bytes.readLong());
      }
      while (state != State.DEAF && state != State.AWAITING_HEADER) {
        if (awaited > 0 || wire.output.isClogged()) {
          return false;
        } else if (!input.peek()) {
          return true;
        }
        Progress progress = serveFrame(input);
        if (progress != Progress.DONE) {
          return progress == Progress.NEEDS_MORE_INPUT;
        }
      }
    } catch (AmqpException brokenFraming) {
      close(brokenFraming, brokenFraming.method());
      state = State.DEAF;
    } catch (RuntimeException bug) {
      close(asAmqp(bug), null);
      state = State.DEAF;
    }
    if (state == State.DEAF) {
      input.discard();
    }
    return true;
  }

  private void greet(long header) {
    if (header == Frames.PROTOCOL_HEADER || header == OLDER_PROTOCOL_HEADER) {
      state = State.HANDSHAKE;
      send(handshake.start());
    } else {
      LOG.info("{}: closed, as it does not speak AMQP 0-9-1", this);
      wire.output.room(Frames.PROTOCOL_HEADER_SIZE).writeLong(Frames.PROTOCOL_HEADER);
      drop();
    }
  }

  private Progress serveFrame(Input frame) {
    boolean content = frame.type == Frames.HEADER || frame.type == Frames.BODY;
    if (!content
        && !(frame.type == Frames.METHOD && frame.size >= Integer.BYTES)
        && !(frame.type == Frames.HEARTBEAT && frame.size == 0)) {
      throw FrameErrors.malformed(frame.type, frame.payload(), "unknown_frame");
    }
    if (frame.channel != 0 && frame.type != Frames.HEARTBEAT && channels != null) {
      return channels.serve(frame);
    }
    frame.consume();
    if (frame.channel == 0 && frame.type == Frames.METHOD) {
      serveMethod(Method.read(frame.payload()));
    } else if (state != State.CLOSING && (content || frame.channel != 0)) {
      close(FrameErrors.unexpected(frame.type, frame.payload()), null);
    }
    return Progress.DONE;
  }

  private void serveMethod(Method method) {
    try {
      if (method instanceof ConnectionMethod.Close) {
        boolean first = state != State.CLOSING;
        state = State.CLOSING;
        await(closeSession(), done -> sayGoodbye(first), failure -> sayGoodbye(first));
      } else if (state == State.CLOSING) {
        if (method instanceof ConnectionMethod.CloseOk) {
          drop();
        }
      } else if (state == State.HANDSHAKE) {
        handshake.receive(method);
      } else if (method instanceof ConnectionMethod.UpdateSecret) {
        // Passwords do not expire, so there is nothing to renew.
        send(new ConnectionMethod.UpdateSecretOk());
      } else {
        throw new AmqpException(
            ReplyCode.CHANNEL_ERROR, "unexpected method in connection state running");
      }
    } catch (AmqpException refusal) {
      close(refusal, method.type());
    }
  }

  /** The client hangs up first. One that closes from several threads takes an EOF for an error. */
  private void sayGoodbye(boolean first) {
    send(new ConnectionMethod.CloseOk());
    if (first && !wire.isClosed()) {
      cancelDeadline();
      deadline = wire.loop().schedule(this::drop, CLOSE_WAIT_MS, TimeUnit.MILLISECONDS);
    }
  }

  void tuned(int frameMax, int agreedChannelMax, int heartbeatSeconds) {
    channelMax = agreedChannelMax;
    wire.tuned(frameMax, heartbeatSeconds);
  }

  void open(String user, String vhost) {
    session = broker.connect(user, vhost, wire.loop(), this);
    channels = new Channels(this, session, channelMax);
    state = State.OPEN;
    cancelDeadline();
    wire.trust();
    send(new ConnectionMethod.OpenOk());
    LOG.debug("{}: user '{}' entered vhost '{}'", this, user, vhost);
  }

  void send(ConnectionMethod method) {
    wire.output.method(0, method);
  }

  /** Holds back further frames until a future of this thread has completed. */
  <T> void await(CompletableFuture<T> future, Consumer<T> then, Consumer<AmqpException> failed) {
    awaited++;
    var unused =
        future
            .thenAccept(then)
            .whenComplete(
                (done, failure) -> {
                  awaited--;
                  if (failure != null) {
                    failed.accept(asAmqp(failure));
                  }
                });
  }

  /** As {@link #await}, for a future that completes on any thread. */
  <T> void awaitElsewhere(CompletableFuture<T> future, Consumer<T> then) {
    await(
        future.whenCompleteAsync((value, failure) -> {}, this::inTurn),
        value -> {
          if (state == State.HANDSHAKE) {
            then.accept(value);
          }
        },
        failure -> close(failure, null));
  }

  /** Runs a task on this connection's loop, and then serves and flushes. */
  void inTurn(Runnable task) {
    wire.loop()
        .execute(
            () -> {
              task.run();
              caughtUp();
            });
  }

  private AmqpException asAmqp(Throwable failure) {
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    if (cause instanceof AmqpException refusal) {
      return refusal;
    }
    LOG.error("{}: internal error", this, cause);
    return new AmqpException(ReplyCode.INTERNAL_ERROR, "see the broker's log");
  }

  /** Whether a publish may be served now. The client is told if an alarm is why not. */
  boolean admitsPublish(Session open) {
    boolean admitted = open.mayPublish();
    blocked = !admitted && open.alarm() != null;
    return admitted;
  }

  private void announceAlarm(@Nullable String alarm) {
    if (state != State.OPEN || !handshake.clientCan("connection.blocked")) {
      return;
    }
    if (alarm != null && blocked && !toldBlocked) {
      toldBlocked = true;
      send(new ConnectionMethod.Blocked(alarm));
    } else if (alarm == null && toldBlocked) {
      toldBlocked = false;
      send(new ConnectionMethod.Unblocked());
    }
  }

  @Override
  public void forcedClose(AmqpException reason) {
    close(reason, null);
  }

  /** Any thread may call this. */
  void shutDown() {
    inTurn(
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
      drop();
    } else if (state == State.HANDSHAKE || state == State.OPEN) {
      boolean quotesFrame = FrameErrors.quotesFrame(reason);
      if (!shuttingDown) {
        LOG.warn("{}: closing: {}", this, quotesFrame ? reason.code() : reason.getMessage());
      }
      state = State.CLOSING;
      var unused = closeSession();
      send(
          new ConnectionMethod.Close(
              reason.code().code(),
              reason.replyText(),
              cause == null ? 0 : cause.classId(),
              cause == null ? 0 : cause.methodId()));
      closeSocketIn(CLOSE_WAIT_MS);
    }
  }

  /** Ends the connection with no further word. */
  void drop() {
    state = State.DEAF;
    closeSocketIn(CLOSE_WAIT_MS * 10);
    wire.closeAfterWrites();
  }

  private CompletableFuture<Void> closeSession() {
    if (channels != null) {
      channels.abandon();
      channels = null;
    }
    arrivals.close();
    return session == null ? CompletableFuture.completedFuture(null) : session.close(shuttingDown);
  }

  private void end() {
    state = State.DEAF;
    cancelDeadline();
    wire.input.discard();
    var unused = closeSession().whenComplete((done, failure) -> ended.complete(null));
  }

  private void closeSocketIn(long delayMs) {
    cancelDeadline();
    deadline = wire.loop().schedule(wire::close, delayMs, TimeUnit.MILLISECONDS);
  }

  private void cancelDeadline() {
    if (deadline != null) {
      deadline.cancel(false);
    }
  }

  boolean isLocal() {
    return socket.channelHandlerContext().channel().remoteAddress()
            instanceof InetSocketAddress address
        && address.getAddress().isLoopbackAddress();
  }

  @Override
  public String toString() {
    return wire.toString();
  }
}
