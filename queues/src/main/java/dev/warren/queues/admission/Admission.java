package dev.warren.queues.admission;

import dev.warren.queues.definition.Overflow;
import dev.warren.queues.journal.CommitLog;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveQueues;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.message.DropCounts;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.message.Message;
import dev.warren.queues.report.Count;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.ErasedKeys;
import dev.warren.queues.state.KeyHash;
import dev.warren.queues.state.ShardState;
import dev.warren.queues.state.StreamState;
import dev.warren.queues.trail.TrailStep;
import dev.warren.storage.Blocks;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/**
 * Checks whether a queue of this shard accepts a message, and stores it there. A message is stored
 * once, however many queues take it.
 */
public final class Admission {
  private static final long[] NO_TAGS = {};

  private final StepClock clock;
  private final ShardState state;
  private final Commands commands;
  private final CommitLog log;
  private final DropCounts drops;
  private final LiveQueues liveQueues;
  private final Deduplication deduplication;

  private final ErasedKeys erased;
  private final Blocks blocks = new Blocks();
  private final ByteBuf record = Unpooled.buffer(0);
  private @Nullable Message stored;
  private boolean storedInMemory;

  /** Rises with each message that a queue keeps across a restart. */
  public long persisted;

  public Admission(
      StepClock clock,
      ShardState state,
      Commands commands,
      CommitLog log,
      DropCounts drops,
      LiveQueues liveQueues,
      Deduplication deduplication,
      ErasedKeys erased) {
    this.erased = erased;
    this.clock = clock;
    this.state = state;
    this.commands = commands;
    this.log = log;
    this.drops = drops;
    this.liveQueues = liveQueues;
    this.deduplication = deduplication;
  }

  /** Returns why the queue would refuse this message, or null. */
  public @Nullable DropReason refusal(LiveQueue queue, Message message) {
    if (erased.covers(queue.definition.vhost(), message)) {
      // It is taken and dropped, so that nobody sends it again or elsewhere.
      return null;
    } else if (message.bodySize() > queue.settings.maxMessageSize()) {
      return DropReason.TOO_LARGE;
    }
    DropReason refusal = null;
    if (!queue.leaving
        && queue.settings.overflow() != Overflow.DROP_HEAD
        && !queue.hasRoomFor(message)) {
      refusal = DropReason.MAXLEN;
    } else if (state.keyMemory().isFull() && needsKeyMemory(queue, message)) {
      refusal = DropReason.TOO_MANY_KEYS;
    }
    return refusal == null || deduplication.isRepeat(queue, Deduplication.idOf(queue, message))
        ? null
        : refusal;
  }

  private static boolean needsKeyMemory(LiveQueue queue, Message message) {
    KeyHash key = queue.isStream() ? queue.keyOf(message) : null;
    return (key != null && !queue.state.stream().knows(key))
        || Deduplication.idOf(queue, message) != null;
  }

  /** Whether {@link #dropsErased} could be true, which it seldom can. */
  public boolean mayBeErased(Message message) {
    return erased.mayCover(message.timeMs());
  }

  /** Returns true if the message was erased while it was on its way, and must not be stored. */
  public boolean dropsErased(@Nullable String vhost, Message message) {
    boolean covered = erased.covers(vhost, message);
    if (covered) {
      drops.add(DropReason.ERASED, 1);
    }
    return covered;
  }

  public void enqueue(LiveQueue queue, Message message) {
    if (dropsErased(queue.definition.vhost(), message)) {
      return;
    }
    KeyHash id = Deduplication.idOf(queue, message);
    if (deduplication.isRepeat(queue, id)) {
      drops.add(DropReason.DUPLICATE, 1);
      commands
          .trail()
          .refused(
              queue.state,
              queue.definition,
              queue.vhostId,
              message,
              TrailStep.DROPPED,
              DropReason.DUPLICATE);
      // Its confirm must wait until the original is safe.
      persisted++;
      return;
    } else if (id != null) {
      deduplication.remember(queue, id, clock.nowMs());
    }
    if (queue.isStream()) {
      append(queue, message, clock.nowMs());
    } else {
      boolean persistent = queue.persists(message) || log.isReplicated();
      long deadlineMs = queue.deadlineOf(message, clock.nowMs());
      // Without a consumer it would only keep that memory from messages that pass quickly.
      if (stored != message && queue.consumers.size() > 0) {
        storeForConsumer(message, persistent);
      }
      int priority = queue.priorityOf(message);
      enqueue(queue.id(), message, priority, persistent, deadlineMs);
      commands.trail().enqueued(queue.state, queue.definition, queue.vhostId, message, priority);
    }
    liveQueues.count(queue, Count.PUBLISH, 1);
    liveQueues.changed(queue);
  }

  private void storeForConsumer(Message message, boolean persistent) {
    if (!persistent && commands.storeInMemory(message)) {
      stored = message;
      storedInMemory = true;
    } else {
      store(message, NO_TAGS);
      commands.keepInMemory(message);
    }
  }

  /**
   * Appends to a stream. It stores its own copy with the offset header set, so reads need not add
   * it.
   */
  public void append(LiveQueue queue, Message message, long timeMs) {
    StreamState stream = queue.state.stream();
    KeyHash key = queue.keyOf(message);
    Message copy =
        message.copyWith(record.clear(), blocks, StreamState.OFFSET_HEADER, stream.nextOffset());
    store(copy, key == null ? NO_TAGS : new long[] {key.tag()});
    commands.append(queue.id(), Math.max(timeMs, stream.lastTimeMs()), key);
    queue.stream().appended(commands.ticket());
    commands.trail().enqueued(queue.state, queue.definition, queue.vhostId, message, 0);
    queue.stream().wake(queue.consumers);
    persisted++;
  }

  /** Puts a message with other properties, and the same body, in an entry's place. */
  public void replace(Entry entry, Message changed) {
    store(changed, NO_TAGS);
    commands.replace(entry);
    persisted += entry.persistent() ? 1 : 0;
  }

  /** Stores a message that only one queue will hold. */
  public void store(Message message, long[] tags) {
    commands.store(message, tags);
    stored = message;
    storedInMemory = false;
  }

  public void enqueue(
      long queueId, Message message, int priority, boolean persistent, long deadlineMs) {
    if (stored != message || (persistent && storedInMemory)) {
      store(message, NO_TAGS);
    }
    commands.enqueue(queueId, priority, persistent, deadlineMs);
    persisted += persistent ? 1 : 0;
  }
}
