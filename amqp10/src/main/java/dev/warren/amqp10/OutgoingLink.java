package dev.warren.amqp10;

import dev.warren.broker.report.SessionInfo;
import dev.warren.codec.FieldTable;
import dev.warren.queues.request.Outcome;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.SenderSettleMode;
import org.jspecify.annotations.Nullable;

/** A link on which the client receives. It keeps count of the credit that the client gives. */
abstract class OutgoingLink extends Link {
  final boolean sendsSettled;

  /** Zero for no limit. */
  final long maxMessageBytes;

  long credit;

  // What the client has asked for, and not yet had its answer to.
  boolean drain;
  boolean echo;

  private int deliveryCount;

  OutgoingLink(ServedSession session, Attach asked, boolean sendsSettled) {
    super(session, asked);
    this.sendsSettled = sendsSettled;
    this.maxMessageBytes =
        asked.getMaxMessageSize() == null ? 0 : Math.max(0, asked.getMaxMessageSize().longValue());
  }

  /** Ends the delivery that has this tag on the link's channel. */
  abstract void settle(long tag, Outcome outcome);

  /**
   * Adds headers to a delivery that is about to be given back, and completes once its queue has
   * them.
   */
  CompletableFuture<?> annotate(long tag, FieldTable headers) {
    return CompletableFuture.completedFuture(null);
  }

  abstract void creditChanged();

  abstract SessionInfo.Outgoing describe();

  final SessionInfo.Outgoing describe(
      @Nullable String address, String queue, List<SessionInfo.Filter> filters) {
    return new SessionInfo.Outgoing(
        handle,
        name(),
        address,
        queue,
        sendsSettled,
        maxMessageBytes,
        Integer.toUnsignedLong(deliveryCount),
        credit,
        filters);
  }

  final Attach answerWith(Source granted) {
    return new Attach()
        .setSource(granted)
        .setSenderSettleMode(sendsSettled ? SenderSettleMode.SETTLED : SenderSettleMode.UNSETTLED);
  }

  @Override
  final void flow(Flow flow) {
    if (flow.hasLinkCredit()) {
      int underWay = deliveryCount - (flow.hasDeliveryCount() ? (int) flow.getDeliveryCount() : 0);
      credit = Math.max(0, flow.getLinkCredit() - Math.max(0, underWay));
    }
    drain = flow.getDrain();
    echo |= flow.getEcho();
    creditChanged();
  }

  /**
   * One that was under way when the client lowered its credit is still sent, as the standard
   * allows.
   */
  final void countDelivery() {
    deliveryCount++;
    credit = Math.max(0, credit - 1);
  }

  /** Answers a drain or an echo, behind the deliveries so far. A drain uses up the credit. */
  final void answerFlow(long available) {
    if (drain) {
      deliveryCount += (int) credit;
      credit = 0;
    }
    session.outgoing.sendFlow(
        this,
        flowOf(deliveryCount, credit)
            .setDrain(drain)
            .setAvailable(Math.min(available, Integer.MAX_VALUE)));
    drain = false;
    echo = false;
  }

  @Override
  final void release() {
    session.outgoing.forget(this);
  }
}
