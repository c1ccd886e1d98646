package dev.warren.broker.consuming;

import dev.warren.broker.counting.ConsumerTimeout;
import dev.warren.broker.counting.SessionCounts;
import dev.warren.broker.declaring.Queues;
import dev.warren.broker.node.Interceptors;
import dev.warren.broker.report.ConnectionInfo;
import dev.warren.broker.session.ChannelListener;
import dev.warren.broker.session.DeliverySource;
import dev.warren.broker.session.MeshEndpoint;
import dev.warren.broker.session.Services;
import dev.warren.broker.session.SessionContext;
import dev.warren.broker.session.Tracing;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Refusals;
import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldTable;
import dev.warren.queues.definition.QueueSettings;
import dev.warren.queues.message.Message;
import dev.warren.queues.report.Count;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Outcome;
import dev.warren.queues.request.Request;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Gives a channel's deliveries their tags, and remembers them until they are settled or time out.
 */
public final class DeliveryTags {
  private static final long TIMEOUT_CHECK_MS = 1_000;
  private static final int MAX_UNSETTLED_GETS = 1_000_000;

  private record HeldBack(Subscription subscription, Delivery delivery) {}

  private record Unsent(DeliverySource source, long messageId) {}

  public final Unacked unacked = new Unacked();
  public final int number;

  /** The counts of the whole channel, publishes included. */
  public final SessionCounts.Tally tally;

  /**
   * Whether its consumer reports each failure itself, so that neither a timeout nor a close counts
   * as one.
   */
  public boolean retriesItself;

  private final SessionContext session;

  private final ChannelListener listener;
  private final int channelId;
  private final boolean stampsDeliveries;
  private final Unacked.Visitor ack = (tag, source, id, time) -> source.settle(Outcome.ACKED, id);

  /**
   * Deliveries beyond the channel's prefetch. Each shard enforces that alone, so together they can
   * exceed it.
   */
  private final Deque<HeldBack> heldBack = new ArrayDeque<>(0);

  /** Deliveries that arrived while the channel was closing. */
  private final List<Unsent> unsent = new ArrayList<>(0);

  private @Nullable Future<?> timeoutCheck;
  private long shortestTimeoutMs = QueueSettings.UNLIMITED;
  private long lastTag;
  private int limit;
  private boolean closed;

  DeliveryTags(SessionContext session, int number, int channelId, ChannelListener listener) {
    this.channelId = channelId;
    this.stampsDeliveries = session.services.interceptors().departure();
    this.session = session;
    this.number = number;
    this.tally = session.counts.open();
    this.listener = listener;
  }

  public int limit() {
    return limit;
  }

  public void limit(int prefetch) {
    limit = prefetch;
    releaseHeldBack();
  }

  /** Throws if too many gets are unacknowledged. No prefetch bounds them, and each takes memory. */
  public void checkRoomForGet() {
    if (unacked.size() - unacked.ofConsumers() >= MAX_UNSETTLED_GETS) {
      throw Refusals.precondition(
          "a channel can hold at most " + MAX_UNSETTLED_GETS + " unacknowledged gets");
    }
  }

  public boolean isClosed() {
    return closed;
  }

  void deliver(Subscription subscription, Delivery delivery) {
    if (closed) {
      if (!subscription.noAck) {
        unsent.add(new Unsent(subscription.source, delivery.messageId()));
      }
    } else if (!subscription.noAck && (isFull() || !heldBack.isEmpty())) {
      delivery.message().retain();
      heldBack.add(new HeldBack(subscription, delivery));
    } else {
      handOut(subscription, delivery);
    }
  }

  private boolean isFull() {
    return limit > 0 && unacked.ofConsumers() >= limit;
  }

  private void handOut(Subscription subscription, Delivery delivery) {
    long tag = track(subscription.source, delivery, subscription.noAck);
    MeshEndpoint mesh = subscription.source.queue.isForMesh() ? session.mesh : null;
    Message message =
        mesh == null ? shown(delivery) : mesh.leaving(delivery.message(), delivery.redelivered());
    listener.deliver(subscription.encodedTag, tag, delivery.redelivered(), message);
  }

  void fetched(DeliverySource source, Delivery delivery, boolean noAck, long ready) {
    if (!closed) {
      long tag = track(source, delivery, noAck);
      listener.fetched(tag, delivery.redelivered(), shown(delivery), ready);
    } else if (!noAck) {
      source.settle(Outcome.RETURNED, delivery.messageId());
    }
  }

  private long track(DeliverySource source, Delivery delivery, boolean noAck) {
    lastTag++;
    tally.add(Count.delivery(!source.isConsumer(), noAck), 1);
    if (delivery.redelivered()) {
      tally.add(Count.REDELIVER, 1);
    }
    if (session.vhost.definition().tracing()) {
      new Tracing(session, number)
          .delivered(source.queue, delivery.message(), delivery.redelivered());
    }
    if (!noAck) {
      unacked.add(lastTag, source, delivery.messageId(), session.nowMs());
      shortestTimeoutMs = Math.min(shortestTimeoutMs, timeoutMs(source));
      if (timeoutCheck == null) {
        scheduleTimeoutCheck();
      }
    }
    return lastTag;
  }

  private Message shown(Delivery delivery) {
    Message message = delivery.counted();
    return stampsDeliveries ? Interceptors.outgoing(message, session.nowMs()) : message;
  }

  public void settle(long tag, boolean multiple, Outcome outcome) {
    int before = unacked.size();
    unacked.take(
        tag,
        multiple,
        outcome == Outcome.ACKED ? ack : (taken, source, id, time) -> source.settle(outcome, id));
    if (outcome == Outcome.ACKED) {
      tally.add(Count.ACK, before - unacked.size());
    }
    releaseHeldBack();
  }

  public CompletableFuture<Optional<String>> annotate(long tag, FieldTable headers) {
    Unacked.Item held = unacked.find(tag);
    DeliverySource source = held.source();
    return source
        .link
        .ask(ticket -> new Request.Annotate(ticket, source.queue.id(), held.messageId(), headers))
        .thenApply(
            answer ->
                Optional.ofNullable(
                    answer instanceof Event.Annotated annotated ? annotated.refusal() : null));
  }

  public CompletableFuture<Boolean> retry(long tag) {
    Unacked.Item held = unacked.find(tag);
    Queue queue = held.source().queue;
    return held.source()
        .link
        .ask(ticket -> new Request.Retry(ticket, queue.id(), held.messageId()))
        .thenApply(
            answer -> {
              boolean kept = Queues.status(answer, queue.definition()).ready() > 0;
              if (!kept && !closed) {
                settle(tag, false, Outcome.REQUEUED);
              }
              return kept;
            });
  }

  public void releaseHeldBack() {
    while (!heldBack.isEmpty() && !isFull() && !closed) {
      HeldBack next = heldBack.removeFirst();
      handOut(next.subscription, next.delivery);
      next.delivery.message().release();
    }
  }

  void returnHeldBack(Subscription subscription) {
    heldBack.removeIf(
        held -> {
          if (held.subscription == subscription) {
            subscription.source.settle(Outcome.RETURNED, held.delivery.messageId());
            held.delivery.message().release();
          }
          return held.subscription == subscription;
        });
  }

  void close() {
    closed = true;
    if (timeoutCheck != null) {
      timeoutCheck.cancel(false);
    }
  }

  void giveBackAll(boolean blameless) {
    unsent.forEach(each -> each.source.settle(Outcome.RETURNED, each.messageId));
    unsent.clear();
    settle(0, true, blameless || retriesItself ? Outcome.RETURNED : Outcome.ABANDONED);
  }

  public long timeoutMs(DeliverySource source) {
    if (retriesItself) {
      return QueueSettings.UNLIMITED;
    } else if (source.timeoutMs != null) {
      return source.timeoutMs;
    }
    long own = source.queue.settings().consumerTimeoutMs();
    return own == QueueSettings.UNLIMITED ? session.services.limits().consumerTimeoutMs() : own;
  }

  private void scheduleTimeoutCheck() {
    timeoutCheck =
        session.loop.schedule(this::checkTimeouts, TIMEOUT_CHECK_MS, TimeUnit.MILLISECONDS);
  }

  private void checkTimeouts() {
    timeoutCheck = null;
    long nowMs = session.services.clock().millis();
    try {
      // The oldest is checked in any case, since a policy may have shortened its timeout.
      unacked.visitOldest((tag, source, id, time) -> checkTimeout(source, nowMs - time));
      unacked.forEachDeliveredBy(
          nowMs - shortestTimeoutMs, (tag, source, id, time) -> checkTimeout(source, nowMs - time));
    } catch (AmqpException timedOut) {
      session.executor.execute(() -> listener.failed(timedOut));
      return;
    }
    if (!unacked.isEmpty()) {
      scheduleTimeoutCheck();
    }
  }

  private void report(DeliverySource source) {
    Services services = session.services;
    ConnectionInfo info = session.listener.info();
    ConsumerTimeout timeout =
        new ConsumerTimeout(
            services.clock().millis(),
            services.events().node(),
            session.vhost.name(),
            source.queue.name(),
            session.consumers.get(source.consumerId) instanceof Subscription consumer
                ? consumer.tag
                : null,
            session.user(),
            info == null ? "" : info.name(),
            info == null ? null : info.clientName(),
            timeoutMs(source));
    services.consumerTimeouts().add(timeout);
    session.events.consumerTimedOut(timeout, channelId);
  }

  private void checkTimeout(DeliverySource source, long heldMs) {
    if (heldMs > timeoutMs(source)) {
      report(source);
      throw Refusals.precondition(
          ("delivery acknowledgement on channel %d timed out. Timeout value used: %d ms. This timeout"
                  + " value can be configured, see consumers doc guide to learn more")
              .formatted(number, timeoutMs(source)));
    }
  }
}
