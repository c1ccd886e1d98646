package dev.warren.federation.endpoint;

import dev.warren.codec.AmqpException;
import dev.warren.codec.ReplyCode;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.apache.qpid.protonj2.types.messaging.Outcome;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.SenderSettleMode;
import org.jspecify.annotations.Nullable;

/** A link that sends messages as its credit allows. It numbers them from one. */
final class Amqp10Sender {
  private static final long STARVED_NS = TimeUnit.SECONDS.toNanos(2);

  interface Listener {
    /** The numbers may include some that were never sent, or that are settled already. */
    default void settled(long first, long last, @Nullable DeliveryState outcome) {}

    default void writable() {}
  }

  long remoteHandle = -1;

  private final Amqp10Session session;
  private final boolean sendsSettled;
  private final Listener listener;
  private final Deque<ByteBuf> waiting = new ArrayDeque<>();
  private long maxMessageBytes = Long.MAX_VALUE;
  private long sent;
  private int deliveryCount;
  private long credit;
  private long lastSendNs = System.nanoTime();

  Amqp10Sender(Amqp10Session session, Attach attach, Listener listener) {
    this.session = session;
    this.sendsSettled = attach.getSenderSettleMode() == SenderSettleMode.SETTLED;
    this.listener = listener;
    session.send(attach);
  }

  void attached(Attach answer) {
    remoteHandle = answer.getHandle();
    UnsignedLong limit = answer.getMaxMessageSize();
    if (limit != null && limit.longValue() > 0) {
      maxMessageBytes = limit.longValue();
    }
  }

  /** Takes over the buffer. */
  void send(ByteBuf message) {
    waiting.add(message);
    sendWaiting();
  }

  boolean isWritable() {
    return waiting.isEmpty() && credit > 0 && session.mayTransfer();
  }

  /** Whether the broker has let nothing through for a while, as under an alarm. */
  boolean isStarved() {
    return remoteHandle >= 0
        && (credit <= 0 || !session.hasWindow())
        && System.nanoTime() - lastSendNs > STARVED_NS;
  }

  void resume() {
    sendWaiting();
    if (isWritable()) {
      listener.writable();
    }
  }

  private void sendWaiting() {
    while (!waiting.isEmpty() && credit > 0 && session.mayTransfer()) {
      ByteBuf next = waiting.getFirst();
      if (next.readableBytes() > maxMessageBytes) {
        Exception refusal =
            new AmqpException(
                ReplyCode.PRECONDITION_FAILED,
                "a message of %d bytes is above the broker's limit of %d"
                    .formatted(next.readableBytes(), maxMessageBytes));
        // Later, since the caller may be going through what it has yet to send.
        session.endpoint.socket.executor().execute(() -> session.fail(refusal));
        return;
      }
      session.transfer((int) sent, sendsSettled, next);
      if (!next.isReadable()) {
        waiting.removeFirst().release();
        sent++;
        deliveryCount++;
        credit--;
      }
      if (credit == 0 || !session.hasWindow()) {
        lastSendNs = System.nanoTime();
      }
    }
  }

  void receive(Flow flow) {
    credit = flow.getLinkCredit() - (deliveryCount - (int) flow.getDeliveryCount());
    sendWaiting();
    boolean drains = flow.getDrain() && waiting.isEmpty() && credit > 0;
    if (drains) {
      deliveryCount += (int) credit;
      credit = 0;
    }
    if (drains || flow.getEcho()) {
      session.send(
          session
              .flow()
              .setHandle(0)
              .setDeliveryCount(Integer.toUnsignedLong(deliveryCount))
              .setLinkCredit(Math.max(0, credit))
              .setDrain(flow.getDrain()));
    }
  }

  void receive(Disposition disposition) {
    DeliveryState state = disposition.getState();
    if (disposition.getSettled() || state instanceof Outcome) {
      long first = disposition.getFirst();
      long last = disposition.hasLast() ? disposition.getLast() : first;
      if (!disposition.getSettled()) {
        session.send(disposition.copy().setRole(Role.SENDER).setSettled(true));
      }
      listener.settled(numberOf(first), Math.min(sent + 1, numberOf(last)), state);
    }
  }

  /** Delivery ids begin at zero, and wrap around. */
  private long numberOf(long deliveryId) {
    return sent + 1 - ((int) sent - (int) deliveryId);
  }

  void discard() {
    waiting.forEach(ByteBuf::release);
    waiting.clear();
  }
}
