package dev.warren.broker.shard;

import dev.warren.broker.counting.Count;
import dev.warren.broker.message.DropReason;
import dev.warren.broker.policy.Overflow;
import dev.warren.broker.port.Delivery;
import dev.warren.broker.queue.Entry;
import dev.warren.broker.queue.Failures;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Hands ready messages to consumers, and then trims what is over a queue's length limit. */
final class Dispatcher {
  /** What one queue may do before the others have their turn. */
  static final int TURN = 128;

  final Suspects suspects;
  final LinkConsumers links;
  final Readers readers;
  private final Retention retention;
  private final KeyedDispatch keyed;

  private final Office office;
  private final DeliveredMarks marks;
  private final DeadLetters deadLetters;

  Dispatcher(Office office, DeliveredMarks marks, DeadLetters deadLetters) {
    this.office = office;
    this.marks = marks;
    this.deadLetters = deadLetters;
    this.suspects = new Suspects(office);
    this.links = new LinkConsumers(office);
    this.readers = new Readers(office);
    this.retention = new Retention(office);
    this.keyed = new KeyedDispatch(office, deadLetters);
  }

  /** Gives a queue one turn, and returns whether it has more to do. */
  boolean serve(LiveQueue queue) {
    if (queue.deleted || queue.leaving || office.paused) {
      return false;
    }
    return queue.isStream() ? serveStream(queue) : dispatch(queue) || trim(queue);
  }

  private boolean serveStream(LiveQueue queue) {
    boolean more = !queue.paused && readers.serve(queue);
    more |= retention.trim(queue);
    if (Retention.needsWatching(queue)) {
      office.watch(queue);
    }
    return more;
  }

  private boolean dispatch(LiveQueue queue) {
    if (queue.consumers.size() == 0 || queue.paused) {
      return false;
    }
    for (int i = 0; i < queue.links.size(); i++) {
      repeat(queue.links.get(i));
    }
    if (queue.keyOrder != null) {
      return dispatchByKey(queue, queue.keyOrder);
    }
    for (int done = 0; done < TURN; done++) {
      // One that expires this very millisecond still goes, so a TTL of 0 means "now or never".
      Entry entry = next(queue, office.nowMs - 1);
      Consumer consumer = entry == null ? null : consumerFor(queue, entry);
      if (entry == null || consumer == null) {
        return false;
      }
      give(consumer, entry);
    }
    return true;
  }

  private boolean dispatchByKey(LiveQueue queue, KeyOrder order) {
    for (int done = 0; done < TURN; done++) {
      KeyedDispatch.Choice choice = keyed.next(queue, order, entry -> consumerFor(queue, entry));
      if (choice == null) {
        return false;
      }
      give(choice.consumer(), choice.entry());
    }
    return true;
  }

  private void give(Consumer consumer, Entry entry) {
    if (consumer.cursor != null) {
      links.number(consumer, consumer.cursor, entry);
    }
    deliver(consumer, entry);
    consumer.queue.consumers.offer(consumer);
  }

  private void repeat(Consumer link) {
    LinkConsumers.Cursor cursor = Objects.requireNonNull(link.cursor);
    for (Entry entry; (entry = links.nextRepeat(link, cursor)) != null; ) {
      if (link.queue.keyOrder != null) {
        link.queue.keyOrder.heldBy(entry, link);
      }
      deliver(link, entry);
    }
    link.queue.consumers.offer(link);
  }

  private void deliver(Consumer consumer, Entry entry) {
    deliver(consumer.queue, entry, consumer.peer, consumer.spec.id(), consumer.spec.noAck());
    if (!consumer.spec.noAck()) {
      consumer.held++;
      consumer.window.held++;
    }
  }

  private @Nullable Consumer consumerFor(LiveQueue queue, Entry entry) {
    Failures failures = entry.failures();
    return Suspects.isOnLastChance(queue, failures)
        ? suspects.consumerFor(queue, failures)
        : queue.consumers.take(queue.settings.singleActiveConsumer());
  }

  void get(LiveQueue queue, Peer peer, long ticket, boolean noAck) {
    peer.endDeliveries();
    Entry entry = null;
    if (!queue.leaving && !queue.paused) {
      entry =
          queue.keyOrder == null
              ? next(queue, office.nowMs)
              : keyed.fetch(queue, queue.keyOrder, peer.mailbox.settlesBySending(noAck));
    }
    if (entry != null) {
      deliver(queue, entry, peer, Delivery.NO_CONSUMER, noAck);
    } else {
      office.count(queue, Count.GET_EMPTY, 1);
    }
    if (queue.keyOrder != null) {
      office.changed(queue);
    }
    peer.got(ticket, queue.state.readyMessages());
  }

  /** The next message to deliver, once those before it have expired or begun to wait. */
  private @Nullable Entry next(LiveQueue queue, long expiredByMs) {
    if (queue.obstruction != null && queue.obstruction.blocksAt(office.nowMs)) {
      return null;
    }
    for (Entry entry; (entry = deadLetters.nextUnexpired(queue, expiredByMs)) != null; ) {
      if (entry.notBeforeMs() <= office.nowMs) {
        return entry;
      }
      entry.startWaiting();
      if (queue.keepsOrder()) {
        queue.obstruction().waitFor(entry);
        return null;
      }
    }
    return null;
  }

  private void deliver(LiveQueue queue, Entry entry, Peer peer, int consumerId, boolean noAck) {
    DeliveredMarks.Mark mark = marks.of(queue, entry.lane());
    Failures failures = entry.failures();
    Delivery delivery =
        new Delivery(
            consumerId,
            entry.id(),
            mark.wasDelivered(entry) || !failures.equals(Failures.NONE),
            failures.count(),
            office.state.message(entry));
    long ticket = marks.deliver(mark, entry);
    boolean survives = office.log.survivesFailover(entry.position());
    if (peer.mailbox.settlesBySending(noAck)) {
      office.commands.remove(entry);
    } else if (!entry.isHeld()) {
      entry.hold();
    }
    boolean waits = !queue.links.isEmpty() || !survives;
    peer.deliver(delivery, waits ? office.awaitCommit() : ticket);
    queue.deliveries++;
    office.count(queue, Count.delivery(consumerId == Delivery.NO_CONSUMER, noAck), 1);
    if (delivery.redelivered()) {
      office.count(queue, Count.REDELIVER, 1);
    }
  }

  private boolean trim(LiveQueue queue) {
    if (queue.settings.overflow() != Overflow.DROP_HEAD) {
      return false;
    }
    for (int done = 0; done < TURN; done++) {
      Entry oldest = queue.isOverLimit() ? queue.state.leastWanted() : null;
      if (oldest == null) {
        return false;
      }
      deadLetters.bury(queue, oldest, DropReason.MAXLEN);
    }
    return true;
  }
}
