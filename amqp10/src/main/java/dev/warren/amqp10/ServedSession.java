package dev.warren.amqp10;

import dev.warren.amqp10.codec.Amqp10Exception;
import dev.warren.amqp10.codec.Value;
import dev.warren.broker.client.Session;
import dev.warren.broker.login.Undecided;
import dev.warren.broker.report.SessionInfo;
import dev.warren.codec.AmqpException;
import dev.warren.concurrent.Futures;
import dev.warren.server.ClientSocket;
import io.netty.buffer.ByteBuf;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.messaging.Terminus;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Begin;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.SessionError;
import org.jspecify.annotations.Nullable;

/** One session of a connection: its links, and the window for the client's transfers. */
final class ServedSession {
  /** In frames. It is this wide because the broker bounds memory by pausing its reads. */
  private static final int WINDOW = 8_192;

  private static final long OUTGOING_WINDOW = Integer.MAX_VALUE;
  private static final String MANAGEMENT_ADDRESS = "/management";

  final ServedConnection connection;
  final Session broker;
  final int channel;
  final OutgoingTransfers outgoing;

  /** A link that the broker has detached stays here until the client has detached it too. */
  private final Map<Integer, Link> links = new HashMap<>();

  /** The size of those links' attach frames, which they keep. */
  long attachBytes;

  private int nextIncomingId;
  private int incomingWindow;
  private long remoteOutgoingWindow;
  private boolean stopped;

  ServedSession(ServedConnection connection, Session broker, int channel, Begin begin) {
    this.connection = connection;
    this.broker = broker;
    this.channel = channel;
    this.outgoing = new OutgoingTransfers(connection, channel, begin.getIncomingWindow());
    this.nextIncomingId = (int) begin.getNextOutgoingId();
    this.remoteOutgoingWindow = begin.getOutgoingWindow();
    this.incomingWindow = broker.alarm() == null ? WINDOW : 0;
    send(
        new Begin()
            .setRemoteChannel(channel)
            .setNextOutgoingId(0)
            .setIncomingWindow(incomingWindow)
            .setOutgoingWindow(OUTGOING_WINDOW)
            .setHandleMax(handleMax()));
  }

  private long handleMax() {
    return connection.settings.linkMax() - 1L;
  }

  /**
   * Serves a frame that is neither a transfer nor a disposition.
   *
   * @param encoded the same performative, in a buffer that stays as it is
   */
  void receive(Object performative, Value encoded) {
    if (performative instanceof End) {
      connection.forget(channel);
      if (!stopped) {
        endThenSend(new End());
      }
    } else if (stopped) {
      return;
    } else if (performative instanceof Flow flow) {
      flow(flow);
    } else if (performative instanceof Attach attach) {
      attach(attach, encoded);
    } else if (performative instanceof Detach detach) {
      Link link = link(detach.getHandle());
      if (link != null) {
        links.remove(link.handle);
        attachBytes -= link.attachBytes;
        link.detachAsAsked(detach.getClosed());
      }
    } else {
      throw ServedConnection.unexpected(performative);
    }
  }

  private void attach(Attach attach, Value encoded) {
    if (attach.getHandle() > handleMax()) {
      throw ServedConnection.framing(
          "link handle value (%d) exceeds maximum link handle value (%d)"
              .formatted(attach.getHandle(), handleMax()));
    } else if (links.containsKey((int) attach.getHandle())) {
      fail(
          new Amqp10Exception(
              SessionError.HANDLE_IN_USE, "link handle " + attach.getHandle() + " is in use"));
      return;
    }
    connection.checkRoomForAttach(encoded.contentSize());
    Link link;
    if (attach.getRole() == Role.SENDER) {
      Terminus terminus = attach.getTarget();
      link =
          terminus instanceof Target target && MANAGEMENT_ADDRESS.equals(target.getAddress())
              ? new RequestLink(this, attach)
              : new PublisherLink(this, attach);
    } else {
      link =
          attach.getSource() != null && MANAGEMENT_ADDRESS.equals(attach.getSource().getAddress())
              ? new ReplyLink(this, attach)
              : new ConsumerLink(this, attach, encoded);
    }
    link.attachBytes = encoded.contentSize();
    attachBytes += link.attachBytes;
    links.put(link.handle, link);
    link.attach();
  }

  private void flow(Flow flow) {
    remoteOutgoingWindow = flow.getOutgoingWindow();
    outgoing.window(
        flow.hasNextIncomingId() ? (int) flow.getNextIncomingId() : 0, flow.getIncomingWindow());
    Link link = flow.hasHandle() ? link(flow.getHandle()) : null;
    if (link != null && !link.isStopped()) {
      link.flow(flow);
    } else if (!flow.hasHandle() && flow.getEcho()) {
      sendFlow(new Flow());
    }
  }

  /** Returns false if the frame must wait. */
  boolean transfer(Value performative, ByteBuf payload) {
    TransferFrame transfer = TransferFrame.of(performative, payload);
    Link link = stopped ? null : link(transfer.handle());
    if (link instanceof IncomingLink incoming && !link.isStopped()) {
      if (!incoming.admits(transfer)) {
        return false;
      }
      countTransfer();
      incoming.transfer(transfer);
    } else if (link instanceof OutgoingLink) {
      fail(
          new Amqp10Exception(
              AmqpError.ILLEGAL_STATE,
              "the client sent a transfer on a link on which it receives"));
    } else {
      countTransfer();
    }
    return true;
  }

  private void countTransfer() {
    nextIncomingId++;
    incomingWindow = Math.max(0, incomingWindow - 1);
  }

  /** Returns false if the frame must wait. */
  boolean disposition(Value performative) {
    return stopped || outgoing.disposition(performative);
  }

  /** Returns null, and ends the session, if there is no such link. */
  private @Nullable Link link(long handle) {
    Link link = links.get((int) handle);
    if (link == null) {
      fail(
          new Amqp10Exception(SessionError.UNATTACHED_HANDLE, "Unattached link handle: " + handle));
    }
    return link;
  }

  /** Returns the half of a management link pair on which the client receives. */
  @Nullable ReplyLink replyLink(String name) {
    for (Link link : links.values()) {
      if (link instanceof ReplyLink reply && !reply.isStopped() && reply.name().equals(name)) {
        return reply;
      }
    }
    return null;
  }

  /** An alarm shuts the window, so that publishers stop while the connection's consumers go on. */
  void flush(boolean alarm) {
    if (stopped) {
      return;
    } else if (alarm ? incomingWindow > 0 : incomingWindow <= WINDOW / 2) {
      incomingWindow = alarm ? 0 : WINDOW;
      sendFlow(new Flow());
    }
    outgoing.flush();
  }

  void sendFlow(Flow flow) {
    send(
        flow.setNextIncomingId(Integer.toUnsignedLong(nextIncomingId))
            .setIncomingWindow(incomingWindow)
            .setNextOutgoingId(Integer.toUnsignedLong(outgoing.nextTransferId))
            .setOutgoingWindow(OUTGOING_WINDOW));
  }

  void send(Object performative) {
    if (!stopped) {
      connection.frames.send(channel, performative);
    }
  }

  void checkRights() {
    for (Link link : attached(Link.class).toList()) {
      try {
        link.checkRights();
      } catch (Undecided undecided) {
        // Its next publish waits for the answer.
      } catch (AmqpException refusal) {
        link.failed(refusal);
      }
    }
  }

  void fail(AmqpException reason) {
    if (!stopped) {
      connection.socket.report("the session on channel " + channel, reason);
      endThenSend(new End().setError(Amqp10Exception.describe(reason)));
    }
  }

  /** Tells the client only once its unsettled messages are being requeued. */
  private void endThenSend(End end) {
    CompletableFuture<Void> closed = Futures.all(links.values().stream().map(Link::close).toList());
    stopped = true;
    ClientSocket socket = connection.socket;
    socket.await(
        closed,
        done -> {
          if (!socket.isClosing()) {
            connection.frames.send(channel, end);
          }
        },
        socket::close);
  }

  /** Stops it without a word, because the connection is ending. */
  void stop() {
    stopped = true;
    links.values().forEach(Link::stop);
  }

  boolean isStopped() {
    return stopped;
  }

  SessionInfo describe() {
    return new SessionInfo(
        channel,
        handleMax(),
        Integer.toUnsignedLong(nextIncomingId),
        incomingWindow,
        Integer.toUnsignedLong(outgoing.nextTransferId),
        outgoing.window,
        remoteOutgoingWindow,
        outgoing.unsettledCount(),
        attached(IncomingLink.class).map(IncomingLink::describe).toList(),
        attached(OutgoingLink.class).map(OutgoingLink::describe).toList());
  }

  private <L extends Link> Stream<L> attached(Class<L> kind) {
    return links.values().stream()
        .filter(link -> kind.isInstance(link) && !link.isStopped())
        .map(kind::cast);
  }
}
