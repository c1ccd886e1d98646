package dev.warren.server;

import dev.warren.broker.client.Session;
import dev.warren.broker.topology.Refusals;
import dev.warren.codec.AmqpException;
import dev.warren.codec.ChannelMethod;
import dev.warren.codec.Frames;
import dev.warren.codec.Method;
import dev.warren.codec.ReplyCode;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keeps a connection's open channels, and passes each frame to the channel with its number. */
final class Channels {
  final PublishGate gate;
  final IncomingBodies bodies;
  final IncomingSections sections;

  private final Connection connection;
  private final Session session;
  private final int limit;
  private final Map<Integer, ServedChannel> open = new HashMap<>();

  /** Caches the last channel used, since frames come in runs of one channel. */
  private @Nullable ServedChannel recent;

  Channels(Connection connection, Session session, int limit, ServerContext server) {
    this.connection = connection;
    this.session = session;
    this.limit = limit;
    this.gate =
        new PublishGate(
            session,
            connection.socket.output,
            connection.handshake.clientCan("connection.blocked"));
    this.bodies = new IncomingBodies(connection, gate, server);
    this.sections = new IncomingSections(server.otherProtocol);
  }

  FrameResult serve(Input frame) {
    if (recent == null || recent.number != frame.channel) {
      recent = open.get(frame.channel);
    }
    if (recent != null) {
      return recent.serve(frame);
    }
    frame.consume();
    if (frame.type != Frames.METHOD) {
      connection.close(FrameErrors.contentWithoutMethod(), null);
      return FrameResult.DONE;
    }
    Method method = FrameErrors.readMethod(frame.payload());
    if (method instanceof ChannelMethod.Open) {
      open(frame.channel);
    } else if (!(method instanceof ChannelMethod.CloseOk)) {
      // A close-ok may cross our own, when both sides close at once.
      connection.close(
          new AmqpException(ReplyCode.CHANNEL_ERROR, "expected 'channel.open'"), method.type());
    }
    return FrameResult.DONE;
  }

  private void open(int number) {
    try {
      if (open.size() >= limit) {
        throw Refusals.notAllowed(
            "number of channels opened (%d) has reached the negotiated channel_max (%d)"
                .formatted(open.size(), limit));
      }
      // A refusal closes a channel, so this is where a client tries again.
      session.context().principal().rights().forgetRefusals();
      open.put(number, new ServedChannel(connection, session, number, this));
      connection.socket.output.method(number, new ChannelMethod.OpenOk());
    } catch (AmqpException tooMany) {
      connection.close(tooMany, null);
    }
  }

  void closed(int number) {
    open.remove(number);
    recent = null;
  }

  /** Mutes all channels and drops their partial messages, because the connection is ending. */
  void abandon() {
    open.values().forEach(ServedChannel::mute);
    bodies.close();
  }
}
