package dev.warren.broker.shard;

import dev.warren.broker.counting.Count;
import dev.warren.broker.message.Message;
import dev.warren.broker.port.Delivery;
import dev.warren.broker.port.Event;
import dev.warren.broker.port.Outcome;
import dev.warren.broker.port.Reading;
import dev.warren.broker.port.Request;
import dev.warren.broker.queue.Bookmark;
import dev.warren.broker.queue.Entry;
import dev.warren.broker.queue.StreamState;
import dev.warren.codec.Octets;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives each consumer of a stream its records, and keeps the places of those with a name.
 *
 * <p>A link's number for a record is its offset plus a base. Each leader gives its own records a
 * new base, from the time of day, so a stream restored from a backup repeats no number.
 */
final class Readers {
  static final int MOST_NAMES = 10_000;

  private static final int RECORDS_PER_TURN = 256;
  private static final int CONSUMERS_PER_TURN = 4;

  /** No credit bounds what a filter or a snapshot passes over, so this does. */
  private static final long PASSED_AT_ONCE_BYTES = 1 << 20;

  private static final int INDEX_ENTRY_BYTES = 40;

  private final Office office;

  Readers(Office office) {
    this.office = office;
  }

  static boolean hasRoomFor(LiveQueue queue, @Nullable Octets name) {
    Map<Octets, Bookmark> kept = queue.state.stream().bookmarks();
    return name == null || kept.size() < MOST_NAMES || kept.containsKey(name);
  }

  /** Whether a consumer may attach under its name, which it may if nobody owns that yet. */
  static boolean mayAttach(LiveQueue queue, Reading reading) {
    Octets name = Reader.nameOf(reading);
    Bookmark kept = name == null ? null : queue.state.stream().bookmarks().get(name);
    return kept == null || kept.owner() == null || kept.owner().equals(reading.user());
  }

  /** Finds a new consumer's place, unless it must wait for its name or for a move to end. */
  boolean place(Consumer consumer) {
    LiveQueue queue = consumer.queue;
    Reading reading = Objects.requireNonNull(consumer.reading);
    Octets name = Reader.nameOf(reading);
    boolean resumed = reading.start() == Reading.Start.RESUMED;
    if (!mayAttach(queue, reading)) {
      // It subscribed before its stream's names had arrived here, or before they changed hands.
      consumer.dismiss();
      return false;
    } else if (queue.leaving
        || queue.isArriving()
        || (name != null && isTaken(queue, name, resumed))) {
      if (reading.start() == Reading.Start.NEXT) {
        consumer.reading = reading.from(Reading.Start.TIME, office.nowMs);
      } else if (resumed && name != null) {
        // It has lost its turn, so its bookmark rules again.
        consumer.reading = reading.from(Reading.Start.OFFSET, reading.value());
      }
      return false;
    }
    Reader reader = new Reader(reading);
    reader.start(queue.state.stream());
    consumer.reader = reader;
    if (name != null) {
      queue.stream().named.put(name, reader);
    }
    return true;
  }

  /** A new leader keeps each name for the consumer that had it, until all have spoken. */
  private boolean isTaken(LiveQueue queue, Octets name, boolean resumed) {
    return queue.stream().named.containsKey(name)
        || (!resumed && PreparedSettlements.concern(queue, name))
        || (office.paused && !resumed && queue.state.stream().bookmarks().containsKey(name));
  }

  /** Takes over a consumer that outlived the last leader. */
  void restore(Consumer consumer, long[] held) {
    place(consumer);
    announce(consumer, false);
    if (consumer.reader != null && consumer.reader.name != null) {
      Arrays.stream(held).forEach(consumer.reader.unsettled::add);
    }
  }

  /** One with a name goes on from its bookmark, since it settles what it holds where it was. */
  void announce(Consumer consumer, boolean leaving) {
    Reader reader = consumer.reader;
    Reading reading = Objects.requireNonNull(consumer.reading);
    if (reader != null) {
      reading =
          reading.resumed(leaving ? reader.bookmark().next() : reader.next, reader.snapshotEnd);
    }
    consumer.peer.tell(new Event.Placed(consumer.spec.id(), reading));
  }

  /** A link asks for the count to learn its backlog, which in a stream is what it has not read. */
  static Event.Status seenBy(Peer peer, LiveQueue queue, Event.Status whole) {
    for (Consumer link : queue.links) {
      if (link.peer == peer && link.reader != null) {
        long unread = Math.min(whole.ready(), queue.state.stream().nextOffset() - link.reader.next);
        return new Event.Status(whole.ticket(), unread, whole.unacked(), whole.consumers());
      }
    }
    return whole;
  }

  static void detach(Consumer consumer) {
    LiveStream stream = consumer.queue.stream();
    stream.waiting.remove(consumer);
    if (consumer.reader != null && stream.named.remove(consumer.reader.name, consumer.reader)) {
      stream.wake(consumer.queue.consumers);
    }
  }

  /** Returns whether there is more to do. */
  boolean serve(LiveQueue queue) {
    for (int turn = 0; turn < CONSUMERS_PER_TURN; turn++) {
      Consumer consumer = queue.consumers.take(false);
      if (consumer == null) {
        return false;
      } else if (consumer.reader == null && place(consumer)) {
        keepPlace(consumer);
        announce(consumer, false);
      }
      if (consumer.cancelled) {
        continue;
      }
      if (consumer.reader == null || !read(consumer, consumer.reader)) {
        queue.stream().waiting.add(consumer);
      } else if (consumer.reader.passedBytes < PASSED_AT_ONCE_BYTES) {
        queue.consumers.offer(consumer);
      } else {
        goOnLater(consumer, consumer.reader);
      }
    }
    return true;
  }

  private void goOnLater(Consumer consumer, Reader reader) {
    reader.passedBytes = 0;
    office.later.execute(
        () -> {
          consumer.queue.consumers.offer(consumer);
          office.changed(consumer.queue);
        });
  }

  /** Returns whether it can go on. */
  private boolean read(Consumer consumer, Reader reader) {
    StreamState stream = consumer.queue.state.stream();
    reader.countMissed(stream);
    int heldBefore = consumer.held;
    boolean more = true;
    for (int done = 0;
        more
            && done < RECORDS_PER_TURN
            && reader.passedBytes < PASSED_AT_ONCE_BYTES
            && consumer.hasRoom();
        done++) {
      Entry entry = stream.from(reader.next);
      more = entry != null && offer(consumer, reader, entry);
    }
    office.count(consumer.queue, Count.delivery(false, false), consumer.held - heldBefore);
    keepPlace(consumer);
    return more;
  }

  /** Returns false if the record must wait. */
  private boolean offer(Consumer consumer, Reader reader, Entry entry) {
    long offset = entry.sequence();
    if (offset < reader.snapshotEnd && !consumer.queue.state.stream().isCurrent(entry)) {
      reader.passedBytes += INDEX_ENTRY_BYTES;
    } else {
      Message message = office.state.message(entry);
      if (!reader.wants(message)) {
        reader.passedBytes += message.storedSize();
        message.releaseLargeBody();
      } else if (consumer.spec.isLink() && !number(consumer, reader, offset)) {
        message.releaseLargeBody();
        return false;
      } else {
        deliver(consumer, reader, offset, message, false);
      }
    }
    reader.next = offset + 1;
    return true;
  }

  /** A jump tells the receiver that all lower numbers are settled, so it waits for that. */
  private boolean number(Consumer link, Reader reader, long offset) {
    LiveStream stream = link.queue.stream();
    Octets name = Objects.requireNonNull(reader.name);
    boolean rebases =
        reader.base == 0 || (offset >= stream.ownFrom && !stream.rebased.contains(name));
    if (rebases || offset != reader.expected) {
      if (link.held > 0) {
        return false;
      } else if (rebases) {
        reader.base = Math.max(reader.base + 1, LinkConsumers.firstNumberAt(office.nowMs) - offset);
        stream.rebased.add(name);
        keepPlace(link);
      }
      long sender = link.queue.id() ^ link.spec.link();
      link.peer.tell(
          new Event.Numbered(link.spec.id(), sender, reader.base + offset), office.awaitCommit());
    }
    reader.expected = offset + 1;
    return true;
  }

  private void deliver(
      Consumer consumer, Reader reader, long offset, Message message, boolean again) {
    LiveQueue queue = consumer.queue;
    boolean committed =
        queue.stream()
            .isCommittedBelow(
                offset + 1, queue.state.stream().nextOffset(), office.log.committed());
    consumer.peer.deliver(
        new Delivery(consumer.spec.id(), offset, again, 0, reader.withNotice(offset, message)),
        committed ? 0 : office.awaitCommit());
    consumer.held++;
    consumer.window.held++;
    if (reader.name != null) {
      reader.unsettled.add(offset);
    }
  }

  /** Without a name, any settlement is only credit, as in RabbitMQ. */
  void settle(Consumer consumer, Request.Settle settle) {
    Reader reader = consumer.reader;
    if (reader == null || reader.name == null) {
      return;
    }
    Bookmark before = reader.bookmark();
    boolean done = settle.outcome() == Outcome.ACKED || settle.outcome() == Outcome.REJECTED;
    for (long offset : settle.messageIds()) {
      if (done) {
        reader.settled(offset);
      } else if (!consumer.cancelled && !consumer.spec.isLink()) {
        redeliver(consumer, reader, offset);
      }
    }
    consumer.queue.stream().waiting.remove(consumer);
    if (!consumer.cancelled || isUntouched(consumer.queue, reader.name, before)) {
      keepPlace(consumer);
    }
  }

  /** One that was cancelled may still acknowledge, unless its name has been taken or moved. */
  private static boolean isUntouched(LiveQueue queue, Octets name, Bookmark left) {
    return !queue.stream().named.containsKey(name)
        && left.equals(queue.state.stream().bookmarks().get(name));
  }

  private void redeliver(Consumer consumer, Reader reader, long offset) {
    Entry entry = consumer.queue.state.find(offset);
    if (entry == null) {
      reader.lost(offset, offset < consumer.queue.state.stream().retainedFrom());
    } else {
      deliver(consumer, reader, offset, office.state.message(entry), true);
      office.count(consumer.queue, Count.REDELIVER, 1);
    }
  }

  void keepPlace(Consumer consumer) {
    Reader reader = consumer.reader;
    if (reader == null || reader.name == null || consumer.queue.deleted) {
      return;
    }
    Bookmark now = reader.bookmark();
    if (!now.equals(consumer.queue.state.stream().bookmarks().get(reader.name))) {
      office.commands.bookmark(consumer.queue.id(), reader.name, now);
    }
  }
}
