package dev.warren.broker.client;

import static dev.warren.broker.topology.Refusals.precondition;

import dev.warren.broker.counting.Count;
import dev.warren.broker.message.Address;
import dev.warren.broker.message.Content;
import dev.warren.broker.port.Outcome;
import dev.warren.broker.port.Request.Departure;
import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.LinkMethod;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One ordered line of publishes, deliveries and settlements. A refusal is an {@link AmqpException},
 * thrown or in the future returned; the caller should then close the channel. Wait for each future
 * before the next call.
 */
public final class Channel {
  private final Session session;
  private final ChannelListener listener;
  final Inbound inbound;
  final Outbound outbound;
  private @Nullable CompletableFuture<Void> closed;

  Channel(Session session, int number, ChannelListener listener) {
    this.session = session;
    this.listener = listener;
    this.inbound = new Inbound(session, number, listener);
    this.outbound = new Outbound(session, listener, inbound);
  }

  /** Refuses a body that is too large before any of it has arrived. */
  public void checkSize(long bodyBytes) {
    outbound.checkSize(bodyBytes);
  }

  /** For a link that keeps a message here which another broker has already accepted. */
  public void liftSizeLimit() {
    outbound.sizeLimitLifted = true;
  }

  /** Passing the same {@code address} object again saves routing it again. */
  public void publish(Address address, boolean mandatory, Content content) {
    outbound.publish(address, mandatory, content);
  }

  /** Completes with the consumer's tag, before its first delivery. */
  public CompletableFuture<String> consume(
      String queue, String requestedTag, boolean noAck, boolean exclusive, FieldTable arguments) {
    String tag = inbound.checkTag(requestedTag);
    if (queue.equals(DirectReplies.PSEUDO_QUEUE)) {
      return inbound
          .replies
          .open(noAck)
          .thenCompose(own -> inbound.subscribe(own, tag, true, false, FieldTable.EMPTY));
    }
    return inbound.subscribe(session.queues().consumable(queue), tag, noAck, exclusive, arguments);
  }

  /** Completes after the consumer's last delivery. */
  public CompletableFuture<Void> cancel(String consumerTag) {
    return inbound.cancel(consumerTag, Departure.CANCELLED);
  }

  /** As {@link #cancel}, for a consumer that stood in for a get: an auto-delete queue stays. */
  public CompletableFuture<Void> withdraw(String consumerTag) {
    return inbound.cancel(consumerTag, Departure.WITHDRAWN);
  }

  /** Completes with whether a message went to {@link ChannelListener#fetched}. */
  public CompletableFuture<Boolean> get(String queue, boolean noAck) {
    inbound.handout.checkRoomForGet();
    return inbound.get(Queues.notForMesh(session.queues().readable(queue)), noAck);
  }

  public void qos(int prefetch, boolean wholeChannel) {
    inbound.qos(prefetch, wholeChannel);
  }

  public void ack(long deliveryTag, boolean multiple) {
    settle(deliveryTag, multiple, Outcome.ACKED);
  }

  public void nack(long deliveryTag, boolean multiple, boolean requeue) {
    settle(deliveryTag, multiple, requeue ? Outcome.REQUEUED : Outcome.REJECTED);
  }

  /** From now on only {@link #retry} counts as a failure, and deliveries do not time out. */
  public void selectRetries() {
    inbound.handout.retriesItself = true;
  }

  /**
   * Counts a failed delivery without giving the message back. Completes with true if the caller
   * still holds it, or with false if it is settled: past its queue's delivery limit, or gone.
   */
  public CompletableFuture<Boolean> retry(long deliveryTag) {
    return inbound.handout.retry(deliveryTag);
  }

  private void settle(long deliveryTag, boolean multiple, Outcome outcome) {
    Transaction transaction = outbound.transaction;
    if (transaction == null) {
      inbound.handout.settle(deliveryTag, multiple, outcome);
    } else {
      inbound.handout.unacked.take(
          deliveryTag,
          multiple,
          (tag, source, id, time) ->
              transaction.settle(new Unacked.Item(tag, source, id, time), outcome));
    }
  }

  /** Requeues every unacknowledged delivery. */
  public void recover() {
    inbound.handout.settle(0, true, Outcome.ABANDONED);
  }

  public void selectConfirms() {
    if (outbound.transaction != null) {
      throw precondition("cannot switch from tx to confirm mode");
    } else if (outbound.confirms == null) {
      outbound.confirms = new Confirms(session, listener, inbound.handout.tally);
    }
  }

  /**
   * Turns confirms on, and numbers later publishes from {@code first}. One that the broker has had
   * before is confirmed and not enqueued again. One that is refused, or is mandatory and returned,
   * is not confirmed, and neither is any later one: call this again, and go on from there.
   *
   * @param first all lower numbers of this sender are done with
   * @param queue the only queue that this sender ever publishes to, or empty
   */
  public CompletableFuture<Void> number(long sender, long first, String queue) {
    return number(new LinkMethod.Numbering(sender, first, queue));
  }

  public CompletableFuture<Void> number(LinkMethod.Numbering numbering) {
    if (numbering.first() < 0) {
      throw precondition("a link's numbers must not be negative");
    }
    NumberedPublishes.admit(session, numbering.sender());
    selectConfirms();
    Confirms confirms = Objects.requireNonNull(outbound.confirms);
    return NumberedPublishes.anchorOf(session, numbering.queue())
        .thenAccept(
            anchor ->
                outbound.numbered = new NumberedPublishes(session, confirms, anchor, numbering));
  }

  /** Uses up a number without a message. It is confirmed like a publish. */
  public void skipNumber() {
    if (outbound.numbered == null) {
      throw precondition("this channel's publishes are not numbered");
    }
    outbound.numbered.skip();
  }

  public void selectTransactions() {
    if (outbound.confirms != null) {
      throw precondition("cannot switch from confirm to tx mode");
    } else if (outbound.transaction == null) {
      outbound.transaction = new Transaction(session, listener, outbound.quarantine);
    }
  }

  public CompletableFuture<Void> commit() {
    inbound.handout.tally.add(Count.ACK, transaction().acks());
    return transaction().commit().thenRun(inbound.handout::releaseHeldBack);
  }

  public void rollback() {
    inbound.handout.unacked.restore(transaction().rollback());
  }

  private Transaction transaction() {
    if (outbound.transaction == null) {
      throw precondition("channel is not transactional");
    }
    return outbound.transaction;
  }

  /**
   * Wait for this between a refusal and the close. A link sends again whatever is unconfirmed, so
   * it first hears the answers to its earlier publishes. Other clients hear of the refusal at once.
   */
  public CompletableFuture<Void> readyToRefuse() {
    Confirms confirms = outbound.confirms;
    return confirms == null || confirms.unanswered() == 0 || !session.listener.isLink()
        ? CompletableFuture.completedFuture(null)
        : confirms.allAnswered().thenRunAsync(() -> {}, session.inTurn);
  }

  /** Completes once its consumers are gone. What it held is requeued at the next flush. */
  public CompletableFuture<Void> close() {
    return close(false);
  }

  CompletableFuture<Void> close(boolean shutdown) {
    if (closed == null) {
      CompletableFuture<?> committed = CompletableFuture.completedFuture(null);
      if (outbound.transaction != null) {
        rollback();
        committed = outbound.transaction.committed();
      }
      if (outbound.confirms != null) {
        outbound.confirms.close();
      }
      closed =
          CompletableFuture.allOf(
                  inbound.close(shutdown), outbound.quarantine.handedOver(), committed)
              .whenComplete((done, failure) -> session.closed(this));
    }
    return closed;
  }

  void recheckAccess() {
    try {
      inbound.recheckAccess();
    } catch (AmqpException revoked) {
      listener.failed(revoked);
    }
  }
}
