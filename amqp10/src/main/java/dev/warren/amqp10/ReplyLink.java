package dev.warren.amqp10;

import dev.warren.amqp10.codec.Amqp10Exception;
import dev.warren.broker.report.SessionInfo;
import dev.warren.queues.request.Outcome;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Attach;

/** The half of a management link pair on which the client receives. */
final class ReplyLink extends OutgoingLink {
  /** A client that asks on while its window is shut must not fill the broker's memory. */
  private static final long MAX_WAITING_BYTES = 8 << 20;

  ReplyLink(ServedSession session, Attach asked) {
    super(session, asked, true);
  }

  @Override
  CompletableFuture<Attach> open() {
    return CompletableFuture.completedFuture(
        RequestLink.paired(asked, answerWith(asked.getSource())));
  }

  @Override
  void creditChanged() {
    if ((drain || echo) && hasRoom()) {
      answerFlow(0);
    }
  }

  void send(ByteBuf reply) {
    if (!isStopped() && hasRoom()) {
      countDelivery();
      session.outgoing.send(this, 0, reply);
    }
  }

  private boolean hasRoom() {
    boolean room = session.connection.waitingReplyBytes <= MAX_WAITING_BYTES;
    if (!room) {
      failed(
          new Amqp10Exception(
              AmqpError.RESOURCE_LIMIT_EXCEEDED,
              "too many of the connection's management replies wait to be sent"));
    }
    return room;
  }

  /** A reply comes from no queue. */
  @Override
  void settle(long tag, Outcome outcome) {}

  @Override
  SessionInfo.Outgoing describe() {
    return describe(asked.getSource().getAddress(), "", List.of());
  }
}
