package dev.warren.queues.delivery;

import dev.warren.queues.deadletter.DeadLetters;
import dev.warren.queues.definition.DelayedRetry;
import dev.warren.queues.definition.QueueSettings;
import dev.warren.queues.live.Consumer;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.ShardClient;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.report.Count;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Outcome;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.Request.Settle;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.Failures;
import dev.warren.queues.stream.StreamDelivery;
import dev.warren.queues.trail.TrailStep;

/** Applies consumers' acks, rejections and requeues, and counts failed deliveries. */
public final class Settlements {
  // The backoff past a default delivery limit. It stays short where others wait behind the message.
  private static final long FIRST_BACKOFF_MS = 100;
  private static final long MAX_BACKOFF_IN_ORDER_MS = 1_000;

  private final StepClock clock;
  private final Commands commands;
  private final LiveQueues liveQueues;
  private final DeadLetters deadLetters;
  private final StreamDelivery streamDelivery;
  private final PreparedSettlements prepared;

  public Settlements(
      StepClock clock,
      Commands commands,
      LiveQueues liveQueues,
      DeadLetters deadLetters,
      StreamDelivery streamDelivery,
      PreparedSettlements prepared) {
    this.clock = clock;
    this.commands = commands;
    this.liveQueues = liveQueues;
    this.deadLetters = deadLetters;
    this.streamDelivery = streamDelivery;
    this.prepared = prepared;
  }

  public void settle(ShardClient client, Settle settle) {
    long[] ids = settle.messageIds();
    Consumer consumer = client.consumers.get(settle.consumerId());
    if (consumer != null) {
      free(consumer, ids.length);
      if (consumer.linkCursor != null) {
        consumer.queue.stall().linkProgressMs = clock.nowMs();
      }
    }
    LiveQueue queue = liveQueues.get(settle.queueId());
    if (queue == null) {
      return;
    }
    liveQueues.changed(queue);
    if (settle.outcome() == Outcome.KEPT) {
      return;
    }
    boolean consumed = settle.outcome() == Outcome.ACKED || settle.outcome() == Outcome.RECEIVED;
    if (settle.outcome() == Outcome.ACKED) {
      liveQueues.count(queue, Count.ACK, ids.length);
    } else if (!consumed) {
      prepared.givenBack(queue, ids);
    }
    if (queue.isStream()) {
      if (consumer != null) {
        streamDelivery.settle(consumer, settle);
      }
    } else if (consumed) {
      commands.remove(queue.id(), ids);
      commands
          .trail()
          .acknowledged(
              queue.state,
              ids,
              settle.outcome() == Outcome.ACKED ? TrailStep.ACKNOWLEDGED : TrailStep.CONSUMED);
    } else {
      giveBack(queue, settle);
    }
    if (queue.keyOrder != null) {
      queue.keyOrder.settled(ids);
    }
  }

  private void giveBack(LiveQueue queue, Settle settle) {
    long[] ids = settle.messageIds();
    for (int i = 0; i < ids.length; i++) {
      Entry entry = queue.state.find(ids[i]);
      // A claimed message waits for its transaction, or for its link to send it again.
      if (entry == null
          || !entry.isHeld()
          || (settle.outcome() != Outcome.REJECTED && queue.state.isClaimed(ids[i]))) {
        continue;
      }
      if (settle.outcome() == Outcome.REJECTED) {
        deadLetters.deadLetter(queue, entry, DropReason.REJECTED);
      } else if (settle.outcome() == Outcome.RETURNED || !queue.countsFailures()) {
        release(queue, entry);
      } else if ((settle.outcome() == Outcome.NACKED || settle.outcome() == Outcome.RELEASED)
          && queue.settings.delayedRetry() != null) {
        // The queue is declared for RabbitMQ 4.3, where a nack is no failure.
        retryAfter(queue, entry, entry.failures(), delayMs(queue, true, entry.failures()));
      } else {
        fail(queue, entry, settle, i == 0);
      }
    }
  }

  /**
   * Counts a failure of a message that its consumer keeps. It stays held, so nothing overtakes it
   * and the queue's backoff does not apply.
   */
  public Event.Status retry(Request.Retry request) {
    LiveQueue queue = liveQueues.get(request.queueId());
    Entry entry = queue == null ? null : queue.state.find(request.messageId());
    // A stream's record may have been erased meanwhile, and must then not be retried.
    boolean survives = entry != null;
    if (queue != null && entry != null && !queue.isStream()) {
      Failures before = entry.failures();
      Failures after =
          new Failures(
              increment(before.count()),
              increment(before.blamed()),
              before.released(),
              before.suspect());
      // An endpoint that is down would otherwise have every message dead-lettered in turn.
      survives =
          queue.settings.deliveryLimitIsDefault()
              || after.blamed() <= queue.settings.deliveryLimit();
      if (survives) {
        if (queue.countsFailures()) {
          commands.failed(entry, after, 0);
        }
        queue.stall().failed(entry, true);
      }
    }
    return new Event.Status(request.ticket(), survives ? 1 : 0, 0, 0);
  }

  private void free(Consumer consumer, int count) {
    ShardClient client = consumer.client;
    boolean windowWasFull = consumer.window.isFull();
    int freed = Math.min(count, consumer.held);
    consumer.held -= freed;
    consumer.window.held -= freed;
    if (consumer.held == 0) {
      consumer.isolated = false;
      consumer.awaitedUntilMs = Entry.NEVER;
    }
    consumer.queue.consumers.offer(consumer);
    client.forgetIfDone(consumer);
    if (windowWasFull) {
      client.unblock(liveQueues);
    }
  }

  /**
   * Counts a failed delivery. When a consumer dies holding several messages, only the oldest is
   * blamed, as the likely cause. Such a guess never takes a message past its limit.
   */
  private void fail(LiveQueue queue, Entry entry, Settle settle, boolean oldest) {
    boolean amongOthers = settle.outcome() == Outcome.ABANDONED && settle.messageIds().length > 1;
    QueueSettings settings = queue.settings;
    Failures before = entry.failures();
    boolean blame = !amongOthers || (oldest && before.blamed() < settings.deliveryLimit());
    Failures after =
        new Failures(
            increment(before.count()),
            blame ? increment(before.blamed()) : before.blamed(),
            settle.outcome() == Outcome.RELEASED ? increment(before.released()) : before.released(),
            amongOthers || before.suspect());
    boolean pastLimit = !amongOthers && after.blamed() > settings.deliveryLimit();
    if (pastLimit && settings.diesPastDeliveryLimit()) {
      // Its dead letter takes the count along.
      commands.failed(entry, after, 0);
      deadLetters.deadLetter(queue, entry, DropReason.DELIVERY_LIMIT);
      return;
    } else if (pastLimit) {
      queue.stall().failed(entry, false);
    }
    long delayMs = delayMs(queue, false, after);
    retryAfter(
        queue, entry, after, delayMs > 0 ? delayMs : backoffMs(queue, after.blamed(), pastLimit));
  }

  private void retryAfter(LiveQueue queue, Entry entry, Failures failures, long waitMs) {
    commands.failed(entry, failures, waitMs == 0 ? 0 : clock.nowMs() + waitMs);
    release(queue, entry);
  }

  private static long delayMs(LiveQueue queue, boolean returned, Failures failures) {
    DelayedRetry retry = queue.settings.delayedRetry();
    return retry == null ? 0 : retry.delayMs(returned, failures.count());
  }

  /**
   * Requeues a message, or expires it if this is its last millisecond, in which it would otherwise
   * be delivered again.
   */
  private void release(LiveQueue queue, Entry entry) {
    if (entry.deadlineMs() == clock.nowMs()) {
      deadLetters.deadLetter(queue, entry, DropReason.EXPIRED);
    } else {
      entry.release();
      commands.trail().note(queue.state, entry.id(), TrailStep.REQUEUED);
    }
  }

  private static int increment(int count) {
    return count == Integer.MAX_VALUE ? count : count + 1;
  }

  private static long backoffMs(LiveQueue queue, int failures, boolean pastLimit) {
    QueueSettings settings = queue.settings;
    if (settings.retryBackoffMs() > 0 || !pastLimit) {
      return doubled(
          settings.retryBackoffMs(), Math.max(1, failures), settings.retryBackoffMaxMs());
    }
    return doubled(
        FIRST_BACKOFF_MS,
        failures - (int) settings.deliveryLimit(),
        queue.keepsOrder() ? MAX_BACKOFF_IN_ORDER_MS : settings.retryBackoffMaxMs());
  }

  private static long doubled(long firstMs, int failures, long maxMs) {
    return (long) Math.min(Math.scalb((double) firstMs, failures - 1), (double) maxMs);
  }
}
