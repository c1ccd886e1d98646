package dev.warren.queues.delivery;

import dev.warren.queues.deadletter.DeadLetters;
import dev.warren.queues.definition.Overflow;
import dev.warren.queues.journal.CommitLog;
import dev.warren.queues.journal.Commits;
import dev.warren.queues.live.Consumer;
import dev.warren.queues.live.DeliveredMarks;
import dev.warren.queues.live.KeyOrder;
import dev.warren.queues.live.LinkCursor;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.ShardClient;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.live.StreamCursor;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.report.Count;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.Failures;
import dev.warren.queues.state.ShardState;
import dev.warren.queues.stream.Retention;
import dev.warren.queues.stream.StreamDelivery;
import dev.warren.queues.trail.TrailStep;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Delivers a queue's ready messages to its consumers, and then drops what is over its length limit.
 */
public final class Dispatcher {
  /** How many messages one queue may handle before other queues get their turn. */
  static final int MESSAGES_PER_TURN = 128;

  private final StepClock clock;
  private final ShardState state;
  private final Commands commands;
  private final CommitLog log;
  private final Commits commits;
  private final LiveQueues liveQueues;
  private final DeliveredMarks marks;
  private final DeadLetters deadLetters;
  private final StreamDelivery streamDelivery;
  private final Retention retention;
  private final PoisonIsolation isolation;
  private final LinkConsumers links;
  private final KeyedDispatch keyed;

  public Dispatcher(
      StepClock clock,
      ShardState state,
      Commands commands,
      CommitLog log,
      Commits commits,
      LiveQueues liveQueues,
      DeliveredMarks marks,
      DeadLetters deadLetters,
      StreamDelivery streamDelivery,
      Retention retention,
      PoisonIsolation isolation,
      LinkConsumers links,
      KeyedDispatch keyed) {
    this.clock = clock;
    this.state = state;
    this.commands = commands;
    this.log = log;
    this.commits = commits;
    this.liveQueues = liveQueues;
    this.marks = marks;
    this.deadLetters = deadLetters;
    this.streamDelivery = streamDelivery;
    this.retention = retention;
    this.isolation = isolation;
    this.links = links;
    this.keyed = keyed;
  }

  /** Gives a queue one turn, and returns whether it has more to do. */
  public boolean serve(LiveQueue queue) {
    if (queue.deleted || queue.leaving || liveQueues.isRecovering()) {
      return false;
    }
    return queue.isStream() ? serveStream(queue) : dispatch(queue) || trim(queue);
  }

  private boolean serveStream(LiveQueue queue) {
    boolean more = !queue.paused && streamDelivery.serve(queue);
    more |= retention.trim(queue);
    if (Retention.needsWatching(queue)) {
      liveQueues.watch(queue);
    }
    return more;
  }

  private boolean dispatch(LiveQueue queue) {
    if (queue.consumers.size() == 0 || queue.paused) {
      setFull(queue, false);
      return false;
    }
    for (int i = 0; i < queue.links.size(); i++) {
      repeat(queue.links.get(i));
    }
    if (queue.keyOrder != null) {
      return dispatchByKey(queue, queue.keyOrder);
    }
    for (int done = 0; done < MESSAGES_PER_TURN; done++) {
      // A message that expires this very millisecond is still delivered, so a TTL of 0 means "now
      // or never".
      Entry entry = next(queue, clock.nowMs() - 1);
      Consumer consumer = entry == null ? null : consumerFor(queue, entry);
      if (entry == null || consumer == null) {
        setFull(queue, entry != null);
        return false;
      }
      give(consumer, entry);
    }
    return true;
  }

  private boolean dispatchByKey(LiveQueue queue, KeyOrder order) {
    for (int done = 0; done < MESSAGES_PER_TURN; done++) {
      KeyedDispatch.Choice choice = keyed.next(queue, order, entry -> consumerFor(queue, entry));
      if (choice == null) {
        setFull(queue, queue.state.readyMessages() > 0);
        return false;
      }
      give(choice.consumer(), choice.entry());
    }
    return true;
  }

  /** Notes whether messages are left waiting for the queue's consumers. */
  private void setFull(LiveQueue queue, boolean full) {
    if (full || queue.counter != null) {
      queue.counter().capacity.setFull(full, clock.nowMs());
    }
  }

  private void give(Consumer consumer, Entry entry) {
    if (consumer.linkCursor != null) {
      links.number(consumer, consumer.linkCursor, entry);
    }
    deliver(consumer, entry);
    consumer.queue.consumers.offer(consumer);
  }

  /** Gives a link again what it had under way before it subscribed. */
  public void repeat(Consumer link) {
    LinkCursor cursor = Objects.requireNonNull(link.linkCursor);
    for (Entry entry; (entry = links.nextRepeat(link, cursor)) != null; ) {
      if (link.queue.keyOrder != null) {
        link.queue.keyOrder.heldBy(entry, link);
      }
      deliver(link, entry);
    }
    link.queue.consumers.offer(link);
  }

  private void deliver(Consumer consumer, Entry entry) {
    deliver(consumer.queue, entry, consumer.client, consumer.spec.id(), consumer.spec.noAck());
    consumer.quotaUsed++;
    if (!consumer.spec.noAck()) {
      consumer.held++;
      consumer.window.held++;
    }
  }

  private @Nullable Consumer consumerFor(LiveQueue queue, Entry entry) {
    Failures failures = entry.failures();
    return PoisonIsolation.isOnLastChance(queue, failures)
        ? isolation.consumerFor(queue, failures)
        : queue.consumers.take(queue.settings.singleActiveConsumer());
  }

  public void grant(ShardClient client, Request.Grant grant) {
    Consumer consumer = client.consumers.get(grant.consumerId());
    if (consumer != null) {
      consumer.quotaLimit = grant.limit();
      consumer.queue.consumers.offer(consumer);
      liveQueues.changed(consumer.queue);
    }
  }

  public Event.Drained drain(LiveQueue queue, ShardClient client, Request.Drain request) {
    Consumer consumer = client.consumers.get(request.consumerId());
    if (consumer == null || consumer.cancelled) {
      // Its client is about to hear why, and asks again if the queue has only moved.
      return new Event.Drained(request.ticket(), 0, false);
    }
    boolean more = serve(queue);
    liveQueues.changed(queue);
    long available = queue.state.readyMessages();
    StreamCursor cursor = consumer.streamCursor;
    if (cursor != null) {
      available = Math.max(0, queue.state.stream().nextOffset() - cursor.next);
      more = !queue.paused && !consumer.isFull() && queue.state.stream().from(cursor.next) != null;
    }
    boolean exhausted =
        !more
            && consumer.quotaUsed < consumer.quotaLimit
            && client.hasCredit()
            && !liveQueues.isRecovering();
    consumer.quotaLimit = consumer.quotaUsed;
    return new Event.Drained(request.ticket(), available, exhausted);
  }

  public void get(LiveQueue queue, ShardClient client, long ticket, boolean noAck) {
    client.endDeliveries();
    Entry entry = null;
    if (!queue.leaving && !queue.paused) {
      entry =
          queue.keyOrder == null
              ? next(queue, clock.nowMs())
              : keyed.fetch(queue, queue.keyOrder, client.mailbox.settlesBySending(noAck));
    }
    if (entry != null) {
      deliver(queue, entry, client, Delivery.NO_CONSUMER, noAck);
    } else {
      liveQueues.count(queue, Count.GET_EMPTY, 1);
    }
    if (queue.keyOrder != null) {
      liveQueues.changed(queue);
    }
    client.answerGet(ticket, queue.state.readyMessages());
  }

  /** The next message to deliver, once those before it have expired or begun to wait. */
  private @Nullable Entry next(LiveQueue queue, long expiredByMs) {
    if (queue.stall != null && queue.stall.blocksAt(clock.nowMs())) {
      return null;
    }
    for (Entry entry; (entry = deadLetters.nextUnexpired(queue, expiredByMs)) != null; ) {
      if (entry.notBeforeMs() <= clock.nowMs()) {
        return entry;
      }
      entry.startWaiting();
      if (queue.keepsOrder()) {
        queue.stall().waitFor(entry);
        return null;
      }
    }
    return null;
  }

  private void deliver(
      LiveQueue queue, Entry entry, ShardClient client, int consumerId, boolean noAck) {
    DeliveredMarks.Mark mark = marks.of(queue, entry.subqueue());
    Failures failures = entry.failures();
    Delivery delivery =
        new Delivery(
            consumerId,
            entry.id(),
            mark.wasDelivered(entry) || !failures.equals(Failures.NONE),
            failures.count(),
            failures.released(),
            state.message(entry));
    long ticket = marks.deliver(mark, entry);
    boolean survives = log.survivesFailover(entry.position());
    if (client.mailbox.settlesBySending(noAck)) {
      commands.remove(entry);
      commands.trail().left(queue.state, entry.id(), TrailStep.CONSUMED, null);
    } else {
      if (!entry.isHeld()) {
        entry.hold();
      }
      commands.trail().note(queue.state, entry.id(), TrailStep.DELIVERED);
    }
    boolean waits = !queue.links.isEmpty() || !survives;
    client.deliver(delivery, waits ? commits.awaitCommit() : ticket);
    queue.deliveries++;
    liveQueues.count(queue, Count.delivery(consumerId == Delivery.NO_CONSUMER, noAck), 1);
    if (delivery.redelivered()) {
      liveQueues.count(queue, Count.REDELIVER, 1);
    }
  }

  private boolean trim(LiveQueue queue) {
    if (queue.settings.overflow() != Overflow.DROP_HEAD) {
      return false;
    }
    for (int done = 0; done < MESSAGES_PER_TURN; done++) {
      Entry oldest = queue.isOverLimit() ? queue.state.nextToDrop() : null;
      if (oldest == null) {
        return false;
      }
      deadLetters.deadLetter(queue, oldest, DropReason.MAXLEN);
    }
    return true;
  }
}
