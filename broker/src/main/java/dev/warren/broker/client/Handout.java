package dev.warren.broker.client;

import dev.warren.broker.counting.Count;
import dev.warren.broker.counting.Tallies;
import dev.warren.broker.message.Message;
import dev.warren.broker.policy.QueueSettings;
import dev.warren.broker.port.Delivery;
import dev.warren.broker.port.Outcome;
import dev.warren.broker.port.Request;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.Refusals;
import dev.warren.codec.AmqpException;
import dev.warren.codec.FieldValue;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Gives deliveries their tags, and remembers them until they are settled or time out. */
final class Handout {
  private static final long TIMEOUT_CHECK_MS = 1_000;
  private static final int MOST_UNSETTLED_GETS = 1_000_000;

  private record HeldBack(Subscription subscription, Delivery delivery) {}

  private record Unsent(Source source, long messageId) {}

  final Unacked unacked = new Unacked();
  final int number;

  /** Counts for the whole channel. */
  final Tallies.Tally tally;

  /** Whether its consumer reports each failure itself, so that neither time nor a close is one. */
  boolean retriesItself;

  private final Session session;

  private final ChannelListener listener;
  private final Unacked.Visitor ack = (tag, source, id, time) -> source.settle(Outcome.ACKED, id);

  /** Each shard keeps to the channel's prefetch alone. What they send beyond it together waits. */
  private final Deque<HeldBack> heldBack = new ArrayDeque<>(0);

  /** What arrived while the channel was closing. */
  private final List<Unsent> unsent = new ArrayList<>(0);

  private @Nullable Future<?> timeoutCheck;
  private long shortestTimeoutMs = QueueSettings.UNLIMITED;
  private long lastTag;
  private int limit;
  private boolean closed;

  Handout(Session session, int number, ChannelListener listener) {
    this.session = session;
    this.number = number;
    this.tally = session.tallies.open();
    this.listener = listener;
  }

  int limit() {
    return limit;
  }

  void limit(int prefetch) {
    limit = prefetch;
    releaseHeldBack();
  }

  /** No prefetch applies to gets, and each is remembered until it is settled. */
  void checkRoomForGet() {
    if (unacked.size() - unacked.ofConsumers() >= MOST_UNSETTLED_GETS) {
      throw Refusals.precondition(
          "a channel can hold at most " + MOST_UNSETTLED_GETS + " unacknowledged gets");
    }
  }

  boolean isClosed() {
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
    MeshEnd mesh = subscription.source.queue.isForMesh() ? session.mesh().end : null;
    Message message =
        mesh == null
            ? shown(delivery)
            : mesh.events.leaving(delivery.message(), delivery.redelivered());
    listener.deliver(subscription.encodedTag, tag, delivery.redelivered(), message);
  }

  void fetched(Source source, Delivery delivery, boolean noAck, long ready) {
    if (!closed) {
      long tag = track(source, delivery, noAck);
      listener.fetched(tag, delivery.redelivered(), shown(delivery), ready);
    } else if (!noAck) {
      source.settle(Outcome.RETURNED, delivery.messageId());
    }
  }

  private long track(Source source, Delivery delivery, boolean noAck) {
    lastTag++;
    tally.add(Count.delivery(!source.isConsumer(), noAck), 1);
    if (delivery.redelivered()) {
      tally.add(Count.REDELIVER, 1);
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

  private static Message shown(Delivery delivery) {
    return delivery.failures() == 0
        ? delivery.message()
        : delivery.message().withHeader("x-delivery-count", FieldValue.of(delivery.failures()));
  }

  void settle(long tag, boolean multiple, Outcome outcome) {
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

  CompletableFuture<Boolean> retry(long tag) {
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

  void releaseHeldBack() {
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

  long timeoutMs(Source source) {
    if (retriesItself) {
      return QueueSettings.UNLIMITED;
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
      session.inTurn.execute(() -> listener.failed(timedOut));
      return;
    }
    if (!unacked.isEmpty()) {
      scheduleTimeoutCheck();
    }
  }

  private void checkTimeout(Source source, long heldMs) {
    if (heldMs > timeoutMs(source)) {
      throw Refusals.precondition(
          ("delivery acknowledgement on channel %d timed out. Timeout value used: %d ms. This timeout"
                  + " value can be configured, see consumers doc guide to learn more")
              .formatted(number, timeoutMs(source)));
    }
  }
}
