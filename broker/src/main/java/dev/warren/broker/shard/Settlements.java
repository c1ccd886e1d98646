package dev.warren.broker.shard;

import dev.warren.broker.counting.Count;
import dev.warren.broker.message.DropReason;
import dev.warren.broker.policy.QueueSettings;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.Outcome;
import dev.warren.broker.port.Request;
import dev.warren.broker.port.Request.Settle;
import dev.warren.broker.queue.Entry;
import dev.warren.broker.queue.Failures;

/** Carries out acks, rejections and requeues, and counts failed deliveries. */
final class Settlements {
  // The backoff past a default delivery limit. It stays short where others wait behind the message.
  private static final long FIRST_BACKOFF_MS = 100;
  private static final long LONGEST_BACKOFF_IN_ORDER_MS = 1_000;

  private final Office office;
  private final DeadLetters deadLetters;
  private final Readers readers;
  private final PreparedSettlements prepared;

  Settlements(
      Office office, DeadLetters deadLetters, Readers readers, PreparedSettlements prepared) {
    this.readers = readers;
    this.prepared = prepared;
    this.office = office;
    this.deadLetters = deadLetters;
  }

  void settle(Peer peer, Settle settle) {
    long[] ids = settle.messageIds();
    Consumer consumer = peer.consumers.get(settle.consumerId());
    if (consumer != null) {
      free(consumer, ids.length);
      if (consumer.cursor != null) {
        consumer.queue.obstruction().linkProgressMs = office.nowMs;
      }
    }
    LiveQueue queue = office.queues.get(settle.queueId());
    if (queue == null) {
      return;
    }
    office.changed(queue);
    if (settle.outcome() == Outcome.KEPT) {
      return;
    }
    boolean consumed = settle.outcome() == Outcome.ACKED || settle.outcome() == Outcome.RECEIVED;
    if (settle.outcome() == Outcome.ACKED) {
      office.count(queue, Count.ACK, ids.length);
    } else if (!consumed) {
      prepared.givenBack(queue, ids);
    }
    if (queue.isStream()) {
      if (consumer != null) {
        readers.settle(consumer, settle);
      }
    } else if (consumed) {
      office.commands.remove(queue.id(), ids);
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
        deadLetters.bury(queue, entry, DropReason.REJECTED);
      } else if (settle.outcome() == Outcome.RETURNED || !queue.countsFailures()) {
        release(queue, entry);
      } else {
        fail(queue, entry, settle.outcome() == Outcome.ABANDONED && ids.length > 1, i == 0);
      }
    }
  }

  /** The message stays held, so nothing overtakes it and the queue's backoff does not apply. */
  Event.Status retry(Request.Retry request) {
    LiveQueue queue = office.queues.get(request.queueId());
    Entry entry = queue == null ? null : queue.state.find(request.messageId());
    // A stream's record may have been erased meanwhile, and must not be sent on and on.
    boolean survives = entry != null;
    if (queue != null && entry != null && !queue.isStream()) {
      Failures before = entry.failures();
      Failures after =
          new Failures(increment(before.count()), increment(before.blamed()), before.suspect());
      // An endpoint that is down would otherwise have every message dead-lettered in turn.
      survives =
          queue.settings.deliveryLimitIsDefault()
              || after.blamed() <= queue.settings.deliveryLimit();
      if (survives) {
        if (queue.countsFailures()) {
          office.commands.failed(entry, after, 0);
        }
        queue.obstruction().failed(entry, true);
      }
    }
    return new Event.Status(request.ticket(), survives ? 1 : 0, 0, 0);
  }

  private void free(Consumer consumer, int count) {
    Peer peer = consumer.peer;
    boolean windowWasFull = consumer.window.isFull();
    int freed = Math.min(count, consumer.held);
    consumer.held -= freed;
    consumer.window.held -= freed;
    if (consumer.held == 0) {
      consumer.isolated = false;
      consumer.awaitedUntilMs = Entry.NEVER;
    }
    consumer.queue.consumers.offer(consumer);
    peer.forgetIfDone(consumer);
    if (windowWasFull) {
      peer.unblock(office);
    }
  }

  /**
   * When a consumer dies holding several messages, the oldest is the likely cause and takes the
   * blame, but a guess never takes a message past its limit.
   */
  private void fail(LiveQueue queue, Entry entry, boolean inCompany, boolean oldest) {
    QueueSettings settings = queue.settings;
    Failures before = entry.failures();
    boolean blame = !inCompany || (oldest && before.blamed() < settings.deliveryLimit());
    Failures after =
        new Failures(
            increment(before.count()),
            blame ? increment(before.blamed()) : before.blamed(),
            inCompany || before.suspect());
    boolean pastLimit = !inCompany && after.blamed() > settings.deliveryLimit();
    if (pastLimit && settings.diesPastDeliveryLimit()) {
      deadLetters.bury(queue, entry, DropReason.DELIVERY_LIMIT);
      return;
    } else if (pastLimit) {
      queue.obstruction().failed(entry, false);
    }
    long backoffMs = backoffMs(queue, after.blamed(), pastLimit);
    office.commands.failed(entry, after, backoffMs == 0 ? 0 : office.nowMs + backoffMs);
    release(queue, entry);
  }

  /**
   * Dispatch spares a message in its last millisecond, but one that comes back has had its turn.
   */
  private void release(LiveQueue queue, Entry entry) {
    if (entry.deadlineMs() == office.nowMs) {
      deadLetters.bury(queue, entry, DropReason.EXPIRED);
    } else {
      entry.release();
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
        queue.keepsOrder() ? LONGEST_BACKOFF_IN_ORDER_MS : settings.retryBackoffMaxMs());
  }

  private static long doubled(long firstMs, int failures, long longestMs) {
    return (long) Math.min(Math.scalb((double) firstMs, failures - 1), (double) longestMs);
  }
}
