package dev.warren.broker.shard;

import dev.warren.broker.counting.Count;
import dev.warren.broker.message.DropReason;
import dev.warren.broker.message.Message;
import dev.warren.broker.policy.Overflow;
import dev.warren.broker.queue.KeyHash;
import dev.warren.broker.queue.StreamState;
import dev.warren.storage.Blocks;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/** The door into this shard's queues. A message is stored once, however many take it. */
final class Admission {
  private static final long[] NO_TAGS = {};

  final Duplicates duplicates;

  private final Office office;
  private final Blocks blocks = new Blocks();
  private final ByteBuf record = Unpooled.buffer(0);
  private @Nullable Message stored;

  /** Rises with each message that a queue keeps across a restart. */
  long persisted;

  Admission(Office office) {
    this.office = office;
    this.duplicates = new Duplicates(office);
  }

  /** Why the queue would refuse this message, or null. */
  @Nullable DropReason refusal(LiveQueue queue, Message message) {
    if (message.bodySize() > queue.settings.maxMessageSize()) {
      return DropReason.TOO_LARGE;
    }
    DropReason refusal = null;
    if (!queue.leaving
        && queue.settings.overflow() != Overflow.DROP_HEAD
        && !queue.hasRoomFor(message)) {
      refusal = DropReason.MAXLEN;
    } else if (office.state.keyRoom().isFull() && needsKeyRoom(queue, message)) {
      refusal = DropReason.TOO_MANY_KEYS;
    }
    return refusal == null || duplicates.isRepeat(queue, Duplicates.idOf(queue, message))
        ? null
        : refusal;
  }

  private static boolean needsKeyRoom(LiveQueue queue, Message message) {
    KeyHash key = queue.isStream() ? queue.keyOf(message) : null;
    return (key != null && !queue.state.stream().knows(key))
        || Duplicates.idOf(queue, message) != null;
  }

  void enqueue(LiveQueue queue, Message message) {
    KeyHash id = Duplicates.idOf(queue, message);
    if (duplicates.isRepeat(queue, id)) {
      office.node.drops().add(DropReason.DUPLICATE, 1);
      // Its confirm must wait until the original is safe.
      persisted++;
      return;
    } else if (id != null) {
      duplicates.remember(queue, id, office.nowMs);
    }
    if (queue.isStream()) {
      append(queue, message, office.nowMs);
    } else {
      boolean persistent = queue.persists(message) || office.log.isReplicated();
      long deadlineMs = queue.deadlineOf(message, office.nowMs);
      enqueue(queue.id(), message, queue.priorityOf(message), persistent, deadlineMs);
    }
    office.count(queue, Count.PUBLISH, 1);
    office.changed(queue);
  }

  /** A stream has its own copy, with the offset in it, so reading costs nothing more. */
  void append(LiveQueue queue, Message message, long timeMs) {
    StreamState stream = queue.state.stream();
    KeyHash key = queue.keyOf(message);
    Message copy =
        message.copyWith(record.clear(), blocks, StreamState.OFFSET_HEADER, stream.nextOffset());
    store(copy, key == null ? NO_TAGS : new long[] {key.tag()});
    office.commands.append(queue.id(), Math.max(timeMs, stream.lastTimeMs()), key);
    queue.stream().appended(office.commands.ticket());
    queue.stream().wake(queue.consumers);
    persisted++;
  }

  /** For a message that only one queue will hold. */
  void store(Message message, long[] tags) {
    office.commands.store(message, tags);
    stored = message;
  }

  void enqueue(long queueId, Message message, int priority, boolean persistent, long deadlineMs) {
    if (stored != message) {
      office.commands.store(message);
      stored = message;
    }
    office.commands.enqueue(queueId, priority, persistent, deadlineMs);
    persisted += persistent ? 1 : 0;
  }
}
