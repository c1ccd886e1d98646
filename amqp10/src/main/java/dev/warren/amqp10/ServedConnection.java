package dev.warren.amqp10;

import dev.warren.amqp10.codec.Amqp10Exception;
import dev.warren.amqp10.codec.Descriptors;
import dev.warren.amqp10.codec.Performatives;
import dev.warren.amqp10.codec.Value;
import dev.warren.amqp10.message.MessageDecoder;
import dev.warren.amqp10.message.MessageEncoder;
import dev.warren.broker.client.Session;
import dev.warren.broker.report.SessionInfo;
import dev.warren.codec.AmqpException;
import dev.warren.server.ClientSocket;
import dev.warren.server.FrameResult;
import dev.warren.server.OtherProtocol;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Begin;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.ConnectionError;
import org.jspecify.annotations.Nullable;

/**
 * One client's AMQP 1.0 connection. It finds the frames in the input, and passes each to its
 * session.
 */
final class ServedConnection implements OtherProtocol.Handler {
  /**
   * With more than this waiting for a session's window or the socket, the queues send nothing
   * further.
   */
  private static final long MAX_WAITING_BYTES = 256 << 10;

  /** Without this, the limits on sessions, links and frames would let a client hold gigabytes. */
  private static final long MAX_ATTACH_BYTES = 4 << 20;

  // The connections of an event loop share these, so that an idle one holds no buffer.
  private static final ThreadLocal<MessageDecoder> DECODER =
      ThreadLocal.withInitial(MessageDecoder::retainingLargeBodies);
  private static final ThreadLocal<ByteBuf> SCRATCH = ThreadLocal.withInitial(Unpooled::buffer);

  final Amqp10Protocol settings;
  final ClientSocket socket;
  final FrameWriter frames;
  final MessageDecoder decoder = DECODER.get();
  final MessageEncoder encoder = new MessageEncoder();

  /** Where a delivery is encoded, before it is framed. */
  final ByteBuf scratch = SCRATCH.get();

  /** The consumers whose queues have yet to hear of their credit. */
  final Set<ConsumerLink> unreported = new LinkedHashSet<>();

  /** What the management links of all sessions have waiting to be sent. */
  long waitingReplyBytes;

  /** The annotations of {@code modified} outcomes that are on their way to the queues. */
  long annotatingBytes;

  private final Opening opening;
  private final Map<Integer, ServedSession> sessions = new HashMap<>();
  private @Nullable Session broker;
  private int lastLinkNumber;
  private boolean closeSent;

  ServedConnection(Amqp10Protocol settings, ClientSocket socket) {
    this.settings = settings;
    this.socket = socket;
    this.frames = new FrameWriter(socket);
    this.opening = new Opening(settings, socket, frames);
  }

  void start(long header) {
    opening.start(header);
  }

  @Override
  public FrameResult serveNext(ByteBuf input) {
    if (input.readableBytes() < FrameWriter.HEADER_BYTES) {
      return FrameResult.NEEDS_MORE_INPUT;
    } else if (opening.awaited == Opening.Awaited.HEADER) {
      opening.receiveHeader(input.readLong());
      return FrameResult.DONE;
    }
    int start = input.readerIndex();
    long header = input.getLong(start);
    long size = header >>> 32;
    int offset = 4 * (int) (header >>> 24 & 0xFF);
    int type = (int) (header >>> 16 & 0xFF);
    if (size > opening.frameMax) {
      throw framing(
          "frame size (%d bytes) > maximum frame size (%d bytes)"
              .formatted(size, opening.frameMax));
    } else if (offset < FrameWriter.HEADER_BYTES || offset > size) {
      throw framing("a frame of %d bytes cannot have its body at byte %d".formatted(size, offset));
    } else if (type != (opening.isInSasl() ? FrameWriter.SASL : FrameWriter.AMQP)) {
      throw framing("unexpected frame type " + type);
    } else if (input.readableBytes() < size) {
      return FrameResult.NEEDS_MORE_INPUT;
    } else if (offset < size
        && !serve((int) header & 0xFFFF, input, start + offset, start + (int) size)) {
      return FrameResult.HELD_UP;
    }
    input.skipBytes((int) size);
    return FrameResult.DONE;
  }

  /** Returns false if the frame must wait. */
  private boolean serve(int channel, ByteBuf input, int start, int end) {
    Value performative = Value.at(input, start, end);
    long code = performative.descriptorCode();
    if (Descriptors.comesWithEachMessage(code) && broker != null) {
      if (socket.isClosing()) {
        return true;
      } else if (code == Descriptors.TRANSFER) {
        return session(channel)
            .transfer(performative, input.slice(performative.end(), end - performative.end()));
      }
      return session(channel).disposition(performative);
    }
    byte[] bytes = ByteBufUtil.getBytes(input, start, performative.end() - start);
    Object decoded = Performatives.decode(bytes, opening.isInSasl());
    if (socket.isClosing()) {
      if (decoded instanceof Close) {
        socket.drop();
      }
    } else if (broker == null) {
      opening.receive(decoded);
    } else if (decoded instanceof Close) {
      socket.closeAsAsked();
    } else if (decoded instanceof Begin begin) {
      begin(broker, channel, begin);
    } else {
      session(channel).receive(decoded, Value.at(Unpooled.wrappedBuffer(bytes), 0, bytes.length));
    }
    return true;
  }

  private void begin(Session open, int channel, Begin begin) {
    if (channel > opening.channelMax) {
      throw framing(
          "channel number (%d) exceeds maximum channel number (%d)"
              .formatted(channel, opening.channelMax));
    } else if (sessions.containsKey(channel)) {
      throw new Amqp10Exception(
          AmqpError.ILLEGAL_STATE, "channel " + channel + " already has a session");
    }
    // A refusal ends a session, so this is where a client tries again.
    open.context().principal().rights().forgetRefusals();
    sessions.put(channel, new ServedSession(this, open, channel, begin));
  }

  private ServedSession session(int channel) {
    ServedSession session = sessions.get(channel);
    if (session == null) {
      throw new Amqp10Exception(AmqpError.ILLEGAL_STATE, "channel " + channel + " has no session");
    }
    return session;
  }

  /** Ends the sessions of publishers that a new token no longer permits, even idle ones. */
  void checkRights() {
    sessions.values().forEach(ServedSession::checkRights);
  }

  void checkRoomForAttach(int bytes) {
    long held = sessions.values().stream().mapToLong(session -> session.attachBytes).sum();
    if (held + bytes > MAX_ATTACH_BYTES) {
      throw new Amqp10Exception(
          AmqpError.RESOURCE_LIMIT_EXCEEDED,
          "the attach frames of a connection's links take more than "
              + MAX_ATTACH_BYTES
              + " bytes");
    }
  }

  void forget(int channel) {
    sessions.remove(channel);
  }

  /** Each link has a channel of the broker's to itself, and this is its number. */
  int nextLinkNumber() {
    return ++lastLinkNumber;
  }

  static Amqp10Exception framing(String detail) {
    return new Amqp10Exception(ConnectionError.FRAMING_ERROR, detail);
  }

  static Amqp10Exception unexpected(Object performative) {
    return new Amqp10Exception(
        AmqpError.ILLEGAL_STATE, "unexpected frame: " + performative.getClass().getSimpleName());
  }

  @Override
  public void opened(Session session) {
    broker = session;
    opening.accept(session.context().services.runtime().nodes().self());
  }

  @Override
  public boolean flush() {
    if (broker == null || sessions.isEmpty()) {
      return true;
    }
    boolean alarm = broker.alarm() != null;
    if (!alarm) {
      socket.renewAllowance();
    }
    long waitingBytes = 0;
    for (ServedSession session : sessions.values()) {
      session.flush(alarm);
      waitingBytes += session.outgoing.waitingBytes();
    }
    boolean keepsUp = waitingBytes <= MAX_WAITING_BYTES;
    if (!unreported.isEmpty()) {
      unreported.removeIf(link -> link.reportCredit(keepsUp));
    }
    return keepsUp;
  }

  @Override
  public void sendClose(@Nullable AmqpException reason) {
    if (!closeSent && opening.refuse()) {
      frames.send(
          0, reason == null ? new Close() : new Close().setError(Amqp10Exception.describe(reason)));
    }
    closeSent = true;
  }

  @Override
  public void abandon() {
    sessions.values().forEach(ServedSession::stop);
    sessions.clear();
    unreported.clear();
  }

  @Override
  public List<SessionInfo> sessions() {
    return sessions.values().stream()
        .filter(session -> !session.isStopped())
        .map(ServedSession::describe)
        .toList();
  }
}
