package dev.warren.federation.endpoint;

import dev.warren.amqp10.codec.Descriptors;
import dev.warren.concurrent.Futures;
import dev.warren.queues.message.Message;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.SenderSettleMode;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.jspecify.annotations.Nullable;

/**
 * A link that receives messages, and keeps its credit so that no more than a prefetch are
 * unsettled. Their tags count up from one, and they must be accepted in that order.
 */
final class Amqp10Receiver {
  /** The largest body, and room for the other sections. */
  private static final int MAX_MESSAGE_BYTES = Message.MAX_BODY_BYTES + (1 << 20);

  /** How long a stop waits for a broker that does not echo its state. */
  private static final long ECHO_MS = 1_000;

  interface Listener {
    /** The buffer holds this message alone, and may be retained. */
    void delivered(long tag, ByteBuf message);
  }

  final CompletableFuture<Void> attached = new CompletableFuture<>();
  final CompletableFuture<Void> echoed = new CompletableFuture<>();

  private final Amqp10Session session;
  private final boolean settlesAtOnce;
  private final Listener listener;
  private @Nullable ByteBuf arriving;
  private int prefetch;
  private int firstDeliveryCount;
  private int firstDeliveryId;
  private long received;
  private long settled;
  private boolean flowDue;

  Amqp10Receiver(Amqp10Session session, Attach attach, int prefetch, Listener listener) {
    this.session = session;
    this.settlesAtOnce = attach.getSenderSettleMode() == SenderSettleMode.SETTLED;
    this.prefetch = prefetch;
    this.listener = listener;
    session.send(attach.setMaxMessageSize(MAX_MESSAGE_BYTES));
  }

  /** An answer without a source is a refusal, whose reason follows in a detach. */
  void attached(Attach answer) {
    if (answer.getSource() != null) {
      firstDeliveryCount = (int) answer.getInitialDeliveryCount();
      session.send(flow());
      attached.complete(null);
    }
  }

  private Flow flow() {
    return session
        .flow()
        .setHandle(1)
        .setDeliveryCount(Integer.toUnsignedLong(firstDeliveryCount + (int) received))
        .setLinkCredit(Math.max(0, prefetch - (received - settled)));
  }

  void receive(Transfer transfer, ByteBuf payload) throws IOException {
    ByteBuf message = arriving;
    if (message == null) {
      if (received == 0) {
        firstDeliveryId = (int) transfer.getDeliveryId();
      } else if ((int) transfer.getDeliveryId() != idOf(received + 1)) {
        throw new IOException("the broker has skipped a delivery id");
      }
      message =
          session.endpoint.socket.alloc().directBuffer(payload.readableBytes(), MAX_MESSAGE_BYTES);
      arriving = message;
    }
    if (payload.readableBytes() > message.maxWritableBytes()) {
      throw new IOException("a message is above the limit of 128 MiB");
    }
    message.writeBytes(payload);
    if (transfer.getMore() && !transfer.getAborted()) {
      return;
    }
    arriving = null;
    received++;
    try {
      if (settlesAtOnce || (transfer.getAborted() && settled == received - 1)) {
        settled = received;
        renewCredit();
      }
      if (!transfer.getAborted()) {
        listener.delivered(received, message);
      }
    } finally {
      message.release();
    }
  }

  private int idOf(long tag) {
    return firstDeliveryId + (int) (tag - 1);
  }

  /** Accepts all deliveries up to this one. */
  void accept(long tag) {
    renewCredit();
    settle(tag, Descriptors.ACCEPTED);
  }

  boolean hasSettledAllBefore(long tag) {
    return settled >= tag - 1;
  }

  void releaseUnsettled() {
    // Without credit, or the broker would send them again.
    prefetch = 0;
    if (settled < received) {
      session.send(flow());
      settle(received, Descriptors.RELEASED);
    }
  }

  private void settle(long tag, int outcome) {
    if (tag > settled && !session.closing) {
      session.endpoint.writer.disposition(session.channel, idOf(settled + 1), idOf(tag), outcome);
      settled = tag;
    }
  }

  /** Sends one flow for all that is settled in this turn of the event loop. */
  private void renewCredit() {
    if (!flowDue && prefetch > 0) {
      flowDue = true;
      session
          .endpoint
          .socket
          .executor()
          .execute(
              () -> {
                flowDue = false;
                session.send(flow());
              });
    }
  }

  /** Withdraws the credit, and completes once what the broker had sent has arrived. */
  CompletableFuture<Void> stop() {
    prefetch = 0;
    session.send(flow().setEcho(true));
    Futures.after(session.endpoint.socket.executor(), ECHO_MS, () -> echoed.complete(null));
    return echoed;
  }

  void discard() {
    if (arriving != null) {
      arriving.release();
      arriving = null;
    }
  }
}
