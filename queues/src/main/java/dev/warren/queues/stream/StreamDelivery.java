package dev.warren.queues.stream;

import dev.warren.codec.Octets;
import dev.warren.queues.journal.CommitLog;
import dev.warren.queues.journal.Commits;
import dev.warren.queues.live.Consumer;
import dev.warren.queues.live.LinkCursor;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.LiveStream;
import dev.warren.queues.live.PreparedOffsets;
import dev.warren.queues.live.ShardClient;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.live.StreamCursor;
import dev.warren.queues.message.Message;
import dev.warren.queues.report.Count;
import dev.warren.queues.request.Delivery;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Outcome;
import dev.warren.queues.request.Request;
import dev.warren.queues.request.StreamReadSpec;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.ConsumerOffset;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.ShardState;
import dev.warren.queues.state.StreamState;
import dev.warren.queues.trail.TrailStep;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Delivers a stream's records to each of its consumers, and stores the offsets of the named ones.
 *
 * <p>A link's number for a record is its offset plus a base. Each leader gives its own records a
 * new base, from the time of day, so a stream restored from a backup repeats no number.
 */
public final class StreamDelivery {
  static final int MAX_NAMES = 10_000;
  private static final int RECORDS_PER_TURN = 256;
  private static final int CONSUMERS_PER_TURN = 4;

  /** Bounds what a filter or a snapshot skips in one go, since skipped records use no credit. */
  private static final long PASSED_AT_ONCE_BYTES = 1 << 20;

  private static final int INDEX_ENTRY_BYTES = 40;

  private final StepClock clock;
  private final ShardState state;
  private final Commands commands;
  private final CommitLog log;
  private final Commits commits;
  private final Executor executor;
  private final LiveQueues liveQueues;

  public StreamDelivery(
      StepClock clock,
      ShardState state,
      Commands commands,
      CommitLog log,
      Commits commits,
      Executor executor,
      LiveQueues liveQueues) {
    this.clock = clock;
    this.state = state;
    this.commands = commands;
    this.log = log;
    this.commits = commits;
    this.executor = executor;
    this.liveQueues = liveQueues;
  }

  public static boolean hasRoomFor(LiveQueue queue, @Nullable Octets name) {
    Map<Octets, ConsumerOffset> kept = queue.state.stream().consumerOffsets();
    return name == null || kept.size() < MAX_NAMES || kept.containsKey(name);
  }

  /** Whether a consumer may attach under its name, which it may if nobody owns that yet. */
  public static boolean mayAttach(LiveQueue queue, StreamReadSpec readSpec) {
    Octets name = StreamCursor.nameOf(readSpec);
    ConsumerOffset kept = name == null ? null : queue.state.stream().consumerOffsets().get(name);
    return kept == null || kept.owner() == null || kept.owner().equals(readSpec.user());
  }

  /**
   * Finds a new consumer's starting offset. Returns false if it must wait for its name or for a
   * move to end.
   */
  public boolean openCursor(Consumer consumer) {
    LiveQueue queue = consumer.queue;
    StreamReadSpec readSpec = Objects.requireNonNull(consumer.readSpec);
    Octets name = StreamCursor.nameOf(readSpec);
    boolean resumed = readSpec.start() == StreamReadSpec.Start.RESUMED;
    if (!mayAttach(queue, readSpec)) {
      // It subscribed before the stream's names had arrived here, or before its name was
      // reassigned.
      consumer.cancelAndNotify();
      return false;
    } else if (queue.leaving
        || queue.isArriving()
        || (name != null && isTaken(queue, name, resumed))) {
      if (readSpec.start() == StreamReadSpec.Start.NEXT) {
        consumer.readSpec = readSpec.from(StreamReadSpec.Start.TIME, clock.nowMs());
      } else if (resumed && name != null) {
        // It has lost its name to another consumer, so the stored offset applies again.
        consumer.readSpec = readSpec.from(StreamReadSpec.Start.OFFSET, readSpec.value());
      }
      return false;
    }
    StreamCursor cursor = new StreamCursor(readSpec);
    cursor.start(queue.state.stream());
    consumer.streamCursor = cursor;
    if (name != null) {
      queue.stream().named.put(name, cursor);
    }
    return true;
  }

  /**
   * Whether a name is in use. After a failover, each is kept for the consumer that had it until
   * recovery ends.
   */
  private boolean isTaken(LiveQueue queue, Octets name, boolean resumed) {
    return queue.stream().named.containsKey(name)
        || (!resumed && PreparedOffsets.anyFor(queue, name))
        || (liveQueues.isRecovering()
            && !resumed
            && queue.state.stream().consumerOffsets().containsKey(name));
  }

  /** Restores a consumer after a failover. */
  public void restore(Consumer consumer, long[] held) {
    openCursor(consumer);
    announcePosition(consumer, false);
    if (consumer.streamCursor != null && consumer.streamCursor.name != null) {
      Arrays.stream(held).forEach(consumer.streamCursor.unsettled::add);
    }
  }

  /**
   * Tells the client where its consumer would resume. When the stream moves, a named one resumes at
   * its stored offset, since it settles what it holds at the old shard.
   */
  public void announcePosition(Consumer consumer, boolean leaving) {
    StreamCursor cursor = consumer.streamCursor;
    StreamReadSpec readSpec = Objects.requireNonNull(consumer.readSpec);
    if (cursor != null) {
      readSpec =
          readSpec.resumed(
              leaving ? cursor.consumerOffset().next() : cursor.next, cursor.snapshotEnd);
    }
    consumer.client.tell(new Event.Positioned(consumer.spec.id(), readSpec));
  }

  /** Adjusts a stream's status for a link, whose backlog is only what it has not read. */
  public static Event.Status seenBy(ShardClient client, LiveQueue queue, Event.Status whole) {
    for (Consumer link : queue.links) {
      if (link.client == client && link.streamCursor != null) {
        long unread =
            Math.min(whole.ready(), queue.state.stream().nextOffset() - link.streamCursor.next);
        return new Event.Status(whole.ticket(), unread, whole.unacked(), whole.consumers());
      }
    }
    return whole;
  }

  /** Returns whether there is more to do. */
  public boolean serve(LiveQueue queue) {
    for (int turn = 0; turn < CONSUMERS_PER_TURN; turn++) {
      Consumer consumer = queue.consumers.take(false);
      if (consumer == null) {
        return false;
      } else if (consumer.streamCursor == null && openCursor(consumer)) {
        saveOffset(consumer);
        announcePosition(consumer, false);
      }
      if (consumer.cancelled) {
        continue;
      }
      if (consumer.streamCursor == null || !read(consumer, consumer.streamCursor)) {
        queue.stream().waiting.add(consumer);
      } else if (consumer.streamCursor.passedBytes < PASSED_AT_ONCE_BYTES) {
        queue.consumers.offer(consumer);
      } else {
        resumeLater(consumer, consumer.streamCursor);
      }
    }
    return true;
  }

  private void resumeLater(Consumer consumer, StreamCursor cursor) {
    cursor.passedBytes = 0;
    executor.execute(
        () -> {
          consumer.queue.consumers.offer(consumer);
          liveQueues.changed(consumer.queue);
        });
  }

  /** Returns whether it can go on. */
  private boolean read(Consumer consumer, StreamCursor cursor) {
    StreamState stream = consumer.queue.state.stream();
    cursor.countMissed(stream);
    int heldBefore = consumer.held;
    boolean more = true;
    for (int done = 0;
        more
            && done < RECORDS_PER_TURN
            && cursor.passedBytes < PASSED_AT_ONCE_BYTES
            && consumer.hasRoom();
        done++) {
      Entry entry = stream.from(cursor.next);
      more = entry != null && offer(consumer, cursor, entry);
    }
    liveQueues.count(consumer.queue, Count.delivery(false, false), consumer.held - heldBefore);
    saveOffset(consumer);
    return more;
  }

  /** Returns false if the record must wait. */
  private boolean offer(Consumer consumer, StreamCursor cursor, Entry entry) {
    long offset = entry.sequence();
    if (offset < cursor.snapshotEnd && !consumer.queue.state.stream().isCurrent(entry)) {
      cursor.passedBytes += INDEX_ENTRY_BYTES;
    } else {
      Message message = state.message(entry);
      if (!cursor.wants(message)) {
        cursor.passedBytes += message.storedSize();
        message.releaseLargeBody();
      } else if (consumer.spec.isLink() && !number(consumer, cursor, offset)) {
        message.releaseLargeBody();
        return false;
      } else {
        deliver(consumer, cursor, offset, message, false);
      }
    }
    cursor.next = offset + 1;
    return true;
  }

  /**
   * Announces a link's next number if it jumps. That tells the receiver that all lower ones are
   * settled, so it returns false until they are.
   */
  private boolean number(Consumer link, StreamCursor cursor, long offset) {
    LiveStream stream = link.queue.stream();
    Octets name = Objects.requireNonNull(cursor.name);
    boolean rebases =
        cursor.base == 0 || (offset >= stream.ownFrom && !stream.rebased.contains(name));
    if (rebases || offset != cursor.expected) {
      if (link.held > 0) {
        return false;
      } else if (rebases) {
        cursor.base = Math.max(cursor.base + 1, LinkCursor.firstNumberAt(clock.nowMs()) - offset);
        stream.rebased.add(name);
        saveOffset(link);
      }
      long sender = link.queue.id() ^ link.spec.link();
      link.client.tell(
          new Event.Numbered(link.spec.id(), sender, cursor.base + offset), commits.awaitCommit());
    }
    cursor.expected = offset + 1;
    return true;
  }

  private void deliver(
      Consumer consumer, StreamCursor cursor, long offset, Message message, boolean again) {
    LiveQueue queue = consumer.queue;
    boolean committed =
        queue.stream()
            .isCommittedBelow(offset + 1, queue.state.stream().nextOffset(), log.committed());
    consumer.client.deliver(
        new Delivery(consumer.spec.id(), offset, again, 0, 0, cursor.withNotice(offset, message)),
        committed ? 0 : commits.awaitCommit());
    consumer.quotaUsed++;
    consumer.held++;
    consumer.window.held++;
    commands.trail().read(queue.state, cursor.name, offset, TrailStep.DELIVERED);
    if (cursor.name != null) {
      cursor.unsettled.add(offset);
    }
  }

  /**
   * Applies a named consumer's settlement. For any other it only frees prefetch, as in RabbitMQ.
   */
  public void settle(Consumer consumer, Request.Settle settle) {
    StreamCursor cursor = consumer.streamCursor;
    if (cursor == null || cursor.name == null) {
      return;
    }
    ConsumerOffset before = cursor.consumerOffset();
    boolean done = settle.outcome() == Outcome.ACKED || settle.outcome() == Outcome.REJECTED;
    for (long offset : settle.messageIds()) {
      if (done) {
        cursor.settled(offset);
        commands
            .trail()
            .read(
                consumer.queue.state,
                cursor.name,
                offset,
                settle.outcome() == Outcome.ACKED ? TrailStep.ACKNOWLEDGED : TrailStep.DROPPED);
      } else if (!consumer.cancelled && !consumer.spec.isLink()) {
        redeliver(consumer, cursor, offset);
      }
    }
    consumer.queue.stream().waiting.remove(consumer);
    if (!consumer.cancelled || isUntouched(consumer.queue, cursor.name, before)) {
      saveOffset(consumer);
    }
  }

  /**
   * Whether a cancelled consumer's acks still count, which they do until its name is taken or
   * repositioned.
   */
  private static boolean isUntouched(LiveQueue queue, Octets name, ConsumerOffset left) {
    return !queue.stream().named.containsKey(name)
        && left.equals(queue.state.stream().consumerOffsets().get(name));
  }

  private void redeliver(Consumer consumer, StreamCursor cursor, long offset) {
    Entry entry = consumer.queue.state.find(offset);
    if (entry == null) {
      cursor.lost(offset, offset < consumer.queue.state.stream().retainedFrom());
    } else {
      deliver(consumer, cursor, offset, state.message(entry), true);
      liveQueues.count(consumer.queue, Count.REDELIVER, 1);
    }
  }

  public void saveOffset(Consumer consumer) {
    StreamCursor cursor = consumer.streamCursor;
    if (cursor == null || cursor.name == null || consumer.queue.deleted) {
      return;
    }
    ConsumerOffset now = cursor.consumerOffset();
    if (!now.equals(consumer.queue.state.stream().consumerOffsets().get(cursor.name))) {
      commands.setConsumerOffset(consumer.queue.id(), cursor.name, now);
    }
  }
}
