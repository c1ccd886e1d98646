package dev.warren.server;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.client.Channel;
import dev.warren.broker.client.Session;
import dev.warren.broker.login.Undecided;
import dev.warren.codec.AmqpException;
import dev.warren.codec.ChannelMethod;
import dev.warren.codec.Frames;
import dev.warren.codec.LinkMethod;
import dev.warren.codec.Method;
import dev.warren.codec.MethodType;
import dev.warren.concurrent.LogEvents;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The state machine of one AMQP channel. It dispatches the channel's frames, and runs the close
 * handshake on request or after an error.
 */
final class ServedChannel {
  private static final int PUBLISH = MethodType.BASIC_PUBLISH.id();
  private static final int ACK = MethodType.BASIC_ACK.id();
  private static final int ACK_BYTES = 13;

  final int number;

  private final Connection connection;
  private final PublishGate gate;

  private final Runnable onClosed;
  private final ChannelWriter writer;
  private final Channel channel;
  private final PublishAssembler assembler;
  private final ChannelMethods methods;
  private boolean closing;

  ServedChannel(Connection connection, Session session, int number, Channels channels) {
    this.connection = connection;
    this.gate = channels.gate;
    this.number = number;
    this.onClosed = () -> channels.closed(number);
    this.writer = new ChannelWriter(connection, number, reason -> fail(reason, null));
    this.channel = session.openChannel(number, writer);
    this.assembler = new PublishAssembler(this, channel, channels);
    this.methods = new ChannelMethods(this, session, channel);
  }

  FrameResult serve(Input frame) {
    int id = frame.type == Frames.METHOD ? frame.bytes.getInt(frame.payload) : 0;
    if (closing) {
      frame.consume();
      serveWhileClosing(id);
      return FrameResult.DONE;
    }
    MethodType cause = MethodType.BASIC_PUBLISH;
    int start = frame.payload;
    try {
      if (assembler.isUnderWay()) {
        return assembler.serveContent(frame);
      } else if (id == PUBLISH) {
        if (!gate.admits()) {
          return FrameResult.HELD_UP;
        }
        frame.consume();
        assembler.begin(frame);
      } else if (id == ACK && frame.size == ACK_BYTES) {
        cause = MethodType.BASIC_ACK;
        frame.consume();
        channel.ack(frame.bytes.getLong(start + 4), (frame.bytes.getByte(start + 12) & 1) != 0);
      } else {
        cause = null;
        frame.consume();
        if (frame.type != Frames.METHOD) {
          throw FrameErrors.contentWithoutMethod();
        }
        Method method = FrameErrors.readMethod(frame.payload());
        cause = method.type();
        serve(method);
      }
    } catch (AmqpException refusal) {
      fail(refusal, refusal.method() == null ? cause : refusal.method());
    }
    return FrameResult.DONE;
  }

  private void serve(Method method) {
    if (method instanceof LinkMethod.Sections sections) {
      assembler.add(sections);
      return;
    }
    try {
      methods.serve(method);
    } catch (Undecided undecided) {
      retryAfter(undecided, method.type(), () -> methods.serve(method));
    }
  }

  /** Holds the connection's frames back until a permission is known, and runs an action again. */
  void retryAfter(Undecided undecided, MethodType cause, Runnable action) {
    Runnable unlessClosing =
        () -> {
          if (!closing) {
            action.run();
          }
        };
    connection.pendingReplies.add(
        undecided.thenRetry(connection::runOnLoop, unlessClosing),
        done -> {},
        refusal -> fail(refusal, cause));
  }

  private void serveWhileClosing(int id) {
    if (id == MethodType.CHANNEL_CLOSE_OK.id()) {
      onClosed.run();
    } else if (id == MethodType.CHANNEL_CLOSE.id()) {
      connection.socket.output.method(number, new ChannelMethod.CloseOk());
    }
  }

  void reply(Method method) {
    writer.send(method);
  }

  /** Holds the connection's frames back until the result is there, and sends any reply to it. */
  <T> void replyWhen(
      Method request, CompletableFuture<T> result, Function<T, @Nullable Method> reply) {
    connection.pendingReplies.add(
        result,
        value -> {
          Method method = reply.apply(value);
          if (method != null) {
            reply(method);
          }
        },
        refusal -> fail(refusal, request.type()));
  }

  void closeAsAsked() {
    closeThenSend(completedFuture(null), new ChannelMethod.CloseOk(), onClosed);
  }

  private void fail(AmqpException reason, @Nullable MethodType cause) {
    if (closing) {
      return;
    } else if (reason.code().closesConnection()) {
      connection.close(reason, cause);
      return;
    }
    connection.handshake.auditIfRefusal(reason, cause);
    LogEvents.of("connection.channel_error")
        .info("{}: closing channel {}: {}", connection, number, reason.getMessage());
    closeThenSend(
        channel.readyToRefuse(),
        new ChannelMethod.Close(
            reason.code().code(),
            reason.replyText(),
            cause == null ? 0 : cause.classId(),
            cause == null ? 0 : cause.methodId()),
        () -> {});
  }

  /**
   * Closes the channel, and tells the client only once its unacknowledged messages are being
   * requeued.
   */
  private void closeThenSend(CompletableFuture<Void> ready, ChannelMethod last, Runnable after) {
    closing = true;
    assembler.abandon();
    connection.pendingReplies.add(
        ready.thenCompose(now -> channel.close()),
        done -> {
          reply(last);
          writer.mute();
          after.run();
        },
        failure -> connection.close(failure, null));
  }

  void mute() {
    closing = true;
    assembler.abandon();
    writer.mute();
  }
}
