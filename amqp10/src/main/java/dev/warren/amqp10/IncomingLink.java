package dev.warren.amqp10;

import dev.warren.amqp10.codec.Amqp10Exception;
import dev.warren.broker.report.SessionInfo;
import dev.warren.codec.AmqpException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.LinkError;
import org.jspecify.annotations.Nullable;

/** A link on which the client sends. It gives credit, and joins the frames of each delivery. */
abstract class IncomingLink extends Link {

  final int maxMessageBytes;

  private final int fullCredit;
  private int credit;
  private int deliveryCount;
  private @Nullable ArrivingMessage partial;

  /** The message that is in {@link #receive}, if it came in several frames. */
  private @Nullable ArrivingMessage whole;

  /** Whether the last of the memory for {@link #partial} was reserved during an alarm. */
  private boolean reservedInAlarm;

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

  /** Returns false if a frame with a payload of this size must wait. */
  abstract boolean mayTake(int bytes);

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
    boolean hasRoom = partial == null ? !frame.more() : partial.hasRoomFor(size);
    // A message that had its memory before an alarm may finish, as in AMQP 0-9-1.
    if ((!underWay || !hasRoom || reservedInAlarm) && !mayTake(size)) {
      return false;
    }
    return hasRoom || frame.aborted() || sizeWith(frame) > maxMessageBytes || grow(frame);
  }

  private long sizeWith(TransferFrame frame) {
    return (long) frame.payload().readableBytes() + (partial == null ? 0 : partial.size());
  }

  private boolean grow(TransferFrame frame) {
    ArrivingMessage message = partial == null ? new ArrivingMessage() : partial;
    if (!message.grow(session.connection.socket, frame.payload(), maxMessageBytes)) {
      return false;
    }
    partial = message;
    reservedInAlarm = session.broker.alarm() != null;
    return true;
  }

  /** Keeps the message in {@link #receive}, with its reservation, until some work on it is done. */
  final <T> CompletableFuture<T> keepFor(
      ByteBuf message, Function<ByteBuf, CompletableFuture<T>> work) {
    ArrivingMessage kept = whole;
    if (kept == null) {
      // This is one frame of the input buffer, which is reused meanwhile.
      return work.apply(Unpooled.copiedBuffer(message));
    }
    CompletableFuture<T> done = work.apply(message);
    whole = null;
    return done.whenComplete((result, failure) -> kept.release());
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
      partial.add(frame.payload());
    }
    if (frame.more() && !frame.aborted()) {
      return;
    }
    underWay = false;
    credit--;
    deliveryCount++;
    whole = partial;
    partial = null;
    try {
      if (!frame.aborted()) {
        receive(deliveryId, settled, whole == null ? frame.payload() : whole.join());
      }
    } finally {
      if (whole != null) {
        whole.release();
        whole = null;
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
