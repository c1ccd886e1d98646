package dev.warren.amqp10;

import dev.warren.amqp10.codec.Amqp10Exception;
import dev.warren.broker.report.SessionInfo;
import dev.warren.codec.AmqpException;
import dev.warren.server.ClientSocket;
import io.netty.buffer.ByteBuf;
import java.util.Arrays;
import java.util.Locale;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.LinkError;
import org.jspecify.annotations.Nullable;

/** A link on which the client sends. It gives credit, and joins the frames of each delivery. */
abstract class IncomingLink extends Link {
  /**
   * A message's size is not known ahead, so its memory is reserved in these steps, and then at the
   * limit.
   */
  private static final int[] RESERVATIONS = {256 << 10, 4 << 20};

  final int maxMessageBytes;

  private final int fullCredit;
  private int credit;
  private int deliveryCount;
  private ClientSocket.@Nullable Arriving partial;
  private boolean underWay;
  private int deliveryId;
  private boolean settled;

  IncomingLink(ServedSession session, Attach asked, int fullCredit, int maxMessageBytes) {
    super(session, asked);
    this.fullCredit = fullCredit;
    this.maxMessageBytes = maxMessageBytes;
    this.deliveryCount = (int) asked.getInitialDeliveryCount();
  }

  /** Takes a whole message, whose buffer is valid only during the call. */
  abstract void receive(int id, boolean presettled, ByteBuf message);

  /** Returns false if a new delivery must wait. */
  abstract boolean mayBegin(int bytes);

  /** Returns how many of its deliveries wait for their outcome. */
  abstract long unanswered();

  abstract @Nullable String address();

  @Override
  final void attached() {
    topUp();
  }

  final void topUp() {
    if (credit <= fullCredit / 2 && unanswered() < fullCredit && !isStopped()) {
      credit = fullCredit;
      session.sendFlow(flowOf(deliveryCount, credit));
    }
  }

  @Override
  final void flow(Flow flow) {
    if (flow.getEcho()) {
      session.sendFlow(flowOf(deliveryCount, credit));
    }
  }

  /** Returns false if the frame must wait for memory or an alarm. */
  final boolean admits(TransferFrame frame) {
    int size = frame.payload().readableBytes();
    if (!underWay && !mayBegin(size)) {
      return false;
    }
    boolean hasRoom = partial == null ? !frame.more() : partial.missingBytes() >= size;
    return hasRoom
        || frame.aborted()
        || sizeWith(frame) > maxMessageBytes
        || grow((int) sizeWith(frame));
  }

  private long sizeWith(TransferFrame frame) {
    return (long) frame.payload().readableBytes()
        + (partial == null ? 0 : partial.received().readableBytes());
  }

  private boolean grow(int needed) {
    int step =
        Arrays.stream(RESERVATIONS)
            .filter(bytes -> bytes >= needed)
            .findFirst()
            .orElse(maxMessageBytes);
    ClientSocket.Arriving larger =
        session.connection.socket.reserve(Math.min(step, maxMessageBytes));
    if (larger == null) {
      return false;
    } else if (partial != null) {
      larger.add(partial.received(), 0, partial.received().readableBytes());
      partial.release();
    }
    partial = larger;
    return true;
  }

  final void transfer(TransferFrame frame) {
    try {
      take(frame);
    } catch (AmqpException refusal) {
      failed(refusal);
    }
  }

  private void take(TransferFrame frame) {
    if (!underWay) {
      begin(frame);
    } else if (!frame.deliveryId().isNull() && (int) frame.deliveryId().number() != deliveryId) {
      throw Amqp10Exception.invalid(
          "delivery-id of continuation transfer differs from delivery-id on first transfer");
    }
    settled |= frame.settled();
    if (!frame.aborted() && sizeWith(frame) > maxMessageBytes) {
      throw new Amqp10Exception(
          LinkError.MESSAGE_SIZE_EXCEEDED,
          "message size (%d bytes) > maximum message size (%d bytes)"
              .formatted(sizeWith(frame), maxMessageBytes));
    } else if (partial != null && !frame.aborted()) {
      partial.add(frame.payload(), 0, frame.payload().readableBytes());
    }
    if (frame.more() && !frame.aborted()) {
      return;
    }
    underWay = false;
    credit--;
    deliveryCount++;
    ClientSocket.Arriving whole = partial;
    partial = null;
    try {
      if (!frame.aborted()) {
        receive(deliveryId, settled, whole == null ? frame.payload() : whole.received());
      }
    } finally {
      if (whole != null) {
        whole.release();
      }
    }
    topUp();
  }

  private void begin(TransferFrame frame) {
    if (credit <= 0) {
      throw new Amqp10Exception(LinkError.TRANSFER_LIMIT_EXCEEDED, "the link has no credit");
    } else if (frame.deliveryId().isNull()) {
      throw Amqp10Exception.invalid("the first transfer of a delivery has no delivery-id");
    } else if (frame.format() != 0) {
      throw notImplemented("message format " + frame.format() + " is not supported");
    }
    underWay = true;
    settled = false;
    deliveryId = (int) frame.deliveryId().number();
  }

  @Override
  final void release() {
    if (partial != null) {
      partial.release();
      partial = null;
    }
  }

  final SessionInfo.Incoming describe() {
    return new SessionInfo.Incoming(
        handle,
        name(),
        address(),
        asked.getSenderSettleMode().name().toLowerCase(Locale.ROOT),
        maxMessageBytes,
        Integer.toUnsignedLong(deliveryCount),
        credit,
        unanswered());
  }
}
