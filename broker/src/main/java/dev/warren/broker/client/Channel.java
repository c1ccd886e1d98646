package dev.warren.broker.client;

import static dev.warren.broker.topology.Refusals.precondition;

import dev.warren.broker.consuming.Consuming;
import dev.warren.broker.consuming.Subscription;
import dev.warren.broker.consuming.Unacked;
import dev.warren.broker.declaring.DirectReplies;
import dev.warren.broker.declaring.Queues;
import dev.warren.broker.publishing.Publishing;
import dev.warren.broker.publishing.Transaction;
import dev.warren.broker.session.ChannelListener;
import dev.warren.broker.session.Confirms;
import dev.warren.broker.session.NumberedPublishes;
import dev.warren.broker.session.SessionContext;
import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.codec.LinkMethod;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.report.Count;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Outcome;
import dev.warren.queues.request.Request.UnsubscribeReason;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An AMQP channel, independent of the wire protocol: one ordered sequence of publishes, deliveries
 * and settlements. A refusal is an {@link AmqpException}, thrown or in the future returned; the
 * caller should then close the channel. Wait for each future before the next call.
 */
public final class Channel {
  private final SessionContext session;
  private final Queues queues;
  private final ChannelListener listener;
  private final Consumer<Channel> onClosed;
  final Consuming consuming;
  final Publishing publishing;
  private @Nullable CompletableFuture<Void> closed;

  Channel(
      SessionContext session,
      Queues queues,
      int number,
      ChannelListener listener,
      Consumer<Channel> onClosed) {
    this.session = session;
    this.queues = queues;
    this.onClosed = onClosed;
    this.listener = listener;
    this.consuming = new Consuming(session, number, listener);
    this.publishing = new Publishing(session, queues, listener, consuming);
  }

  /** Refuses a body that is too large before any of it has arrived. */
  public void checkSize(long bodyBytes) {
    publishing.checkSize(bodyBytes);
  }

  /**
   * Lifts the size limit, for a link that stores messages that another broker has already accepted.
   */
  public void liftSizeLimit() {
    publishing.sizeLimitLifted = true;
  }

  /**
   * Puts numbered publishes straight into the queue that the numbering names, with their address
   * and properties as they are. It is for messages that another broker has checked and routed, and
   * only for the operator, since no permission is looked at.
   */
  public void bypassRouting() {
    if (!session.access.isOperator()) {
      throw new IllegalStateException("only the operator may bypass routing");
    }
    publishing.bypassesRouting = true;
  }

  /** Throws what a publish to this exchange would, if it is missing or closed to the user. */
  public void checkExchange(String name) {
    publishing.checkExchange(name);
  }

  /** Passing the same {@code address} object again saves routing it again. */
  public void publish(Address address, boolean mandatory, Content content) {
    publishing.publish(address, mandatory, content);
  }

  /** Completes with the consumer's tag, before its first delivery. */
  public CompletableFuture<String> consume(
      String queue, String requestedTag, boolean noAck, boolean exclusive, FieldTable arguments) {
    String tag = consuming.checkTag(requestedTag);
    if (queue.equals(DirectReplies.PSEUDO_QUEUE)) {
      return consuming
          .replies
          .open(noAck)
          .thenCompose(own -> consuming.subscribe(own, tag, true, false, FieldTable.EMPTY));
    }
    return consuming.subscribe(queues.consumable(queue), tag, noAck, exclusive, arguments);
  }

  /** Completes after the consumer's last delivery. */
  public CompletableFuture<Void> cancel(String consumerTag) {
    return consuming.cancel(consumerTag, UnsubscribeReason.CANCELLED);
  }

  /** As {@link #cancel}, for a consumer that stood in for a get: an auto-delete queue stays. */
  public CompletableFuture<Void> withdraw(String consumerTag) {
    return consuming.cancel(consumerTag, UnsubscribeReason.WITHDRAWN);
  }

  /** Completes with whether a message went to {@link ChannelListener#fetched}. */
  public CompletableFuture<Boolean> get(String queue, boolean noAck) {
    consuming.deliveryTags.checkRoomForGet();
    return consuming.get(Queues.notForMesh(queues.readable(queue)), noAck);
  }

  public void qos(int prefetch, boolean wholeChannel) {
    consuming.qos(prefetch, wholeChannel);
  }

  /** From now on each new consumer gets only the deliveries that {@link #grant} allows it. */
  public void selectQuotas() {
    consuming.usesQuotas = true;
  }

  /**
   * Sets how many deliveries a consumer may have, counted from its start. Some may be under way
   * when that is lowered.
   */
  public void grant(String consumerTag, long limit) {
    Subscription subscription = consuming.byTag.get(consumerTag);
    if (subscription != null) {
      subscription.grant(limit);
    }
  }

  /**
   * Delivers what is ready and granted. Completes after those deliveries, and no more come until
   * the next {@link #grant}.
   */
  public CompletableFuture<Event.Drained> drain(String consumerTag) {
    Subscription subscription = consuming.byTag.get(consumerTag);
    return subscription == null
        ? CompletableFuture.completedFuture(new Event.Drained(0, 0, true))
        : subscription.drain();
  }

  /** Returns the queue that feeds its direct reply-to consumer. */
  public String replyQueue() {
    return consuming.replies.address();
  }

  /**
   * Adds headers to a delivery that is about to be requeued or rejected. Completes once they are
   * stored, or with why they cannot be.
   */
  public CompletableFuture<Optional<String>> annotate(long deliveryTag, FieldTable headers) {
    return consuming.deliveryTags.annotate(deliveryTag, headers);
  }

  /** Ends one delivery in any way. */
  public void settle(long deliveryTag, Outcome outcome) {
    settle(deliveryTag, false, outcome);
  }

  public void ack(long deliveryTag, boolean multiple) {
    settle(deliveryTag, multiple, Outcome.ACKED);
  }

  public void nack(long deliveryTag, boolean multiple, boolean requeue) {
    settle(deliveryTag, multiple, requeue ? Outcome.NACKED : Outcome.REJECTED);
  }

  public void reject(long deliveryTag, boolean requeue) {
    settle(deliveryTag, false, requeue ? Outcome.REQUEUED : Outcome.REJECTED);
  }

  /** From now on only {@link #retry} counts as a failure, and deliveries do not time out. */
  public void selectRetries() {
    consuming.deliveryTags.retriesItself = true;
  }

  /**
   * Counts a failed delivery without giving the message back. Completes with true if the caller
   * still holds it, or with false if it is settled: past its queue's delivery limit, or gone.
   */
  public CompletableFuture<Boolean> retry(long deliveryTag) {
    return consuming.deliveryTags.retry(deliveryTag);
  }

  private void settle(long deliveryTag, boolean multiple, Outcome outcome) {
    Transaction transaction = publishing.transaction;
    if (transaction == null) {
      consuming.deliveryTags.settle(deliveryTag, multiple, outcome);
    } else {
      consuming.deliveryTags.unacked.take(
          deliveryTag,
          multiple,
          (tag, source, id, time) ->
              transaction.settle(new Unacked.Item(tag, source, id, time), outcome));
    }
  }

  /** Requeues every unacknowledged delivery. */
  public void recover() {
    consuming.deliveryTags.settle(0, true, Outcome.ABANDONED);
  }

  public void selectConfirms() {
    if (publishing.transaction != null) {
      throw precondition("cannot switch from tx to confirm mode");
    } else if (publishing.confirms == null) {
      publishing.confirms = new Confirms(session, listener, consuming.deliveryTags.tally);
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
    Confirms confirms = Objects.requireNonNull(publishing.confirms);
    return NumberedPublishes.anchorOf(session, numbering.queue())
        .thenAccept(
            anchor ->
                publishing.numbered = new NumberedPublishes(session, confirms, anchor, numbering));
  }

  /** Uses up a number without a message. It is confirmed like a publish. */
  public void skipNumber() {
    if (publishing.numbered == null) {
      throw precondition("this channel's publishes are not numbered");
    }
    publishing.numbered.skip();
  }

  public void selectTransactions() {
    if (publishing.confirms != null) {
      throw precondition("cannot switch from confirm to tx mode");
    } else if (publishing.transaction == null) {
      publishing.transaction = new Transaction(session, listener, publishing.contractParking);
    }
  }

  public CompletableFuture<Void> commit() {
    consuming.deliveryTags.tally.add(Count.ACK, transaction().acks());
    return transaction().commit().thenRun(consuming.deliveryTags::releaseHeldBack);
  }

  public void rollback() {
    consuming.deliveryTags.unacked.restore(transaction().rollback());
  }

  private Transaction transaction() {
    if (publishing.transaction == null) {
      throw precondition("channel is not transactional");
    }
    return publishing.transaction;
  }

  /**
   * Completes when the channel may be closed with an error. A link resends whatever is unconfirmed,
   * so it first gets the answers to its earlier publishes. Other clients do not wait.
   */
  public CompletableFuture<Void> readyToRefuse() {
    Confirms confirms = publishing.confirms;
    return confirms == null || confirms.unanswered() == 0 || !session.listener.isLink()
        ? CompletableFuture.completedFuture(null)
        : confirms.allAnswered().thenRunAsync(() -> {}, session.executor);
  }

  /** Completes once its consumers are gone. What it held is requeued at the next flush. */
  public CompletableFuture<Void> close() {
    return close(false);
  }

  CompletableFuture<Void> close(boolean shutdown) {
    if (closed == null) {
      CompletableFuture<?> committed = CompletableFuture.completedFuture(null);
      if (publishing.transaction != null) {
        rollback();
        committed = publishing.transaction.committed();
      }
      if (publishing.confirms != null) {
        publishing.confirms.close();
      }
      int consumers = consuming.byTag.size();
      closed =
          CompletableFuture.allOf(
                  consuming.close(shutdown), publishing.contractParking.handedOver(), committed)
              .whenComplete(
                  (done, failure) -> {
                    session.events.channelClosed(consuming.channelId, consumers);
                    onClosed.accept(this);
                  });
    }
    return closed;
  }

  void recheckAccess() {
    try {
      consuming.recheckAccess();
    } catch (AmqpException revoked) {
      listener.failed(revoked);
    }
  }
}
