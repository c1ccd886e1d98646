package dev.warren.queues.state;

import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.message.Message;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.util.collection.LongObjectHashMap;
import io.netty.util.collection.LongObjectMap;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The primary's end of a feed, which keeps some queues of one shard alike at a standby. It notes
 * only which parts of them have changed, and reads each batch from their present state. So it holds
 * no segment back, and a message that is consumed before the standby asks is never sent. Only one
 * that goes on to another queue before then is held in memory for it.
 */
public final class FeedSource {
  private static final int MAX_PASSED_BYTES = 8 << 20;

  /** About what a passed message takes beside its bytes. */
  private static final int PASSED_OVERHEAD_BYTES = 200;

  /** After this many batches that are not whole, the standby drops passed messages too. */
  private static final int MAX_PARTS_WITH_PASSED = 32;

  private final ShardState state;
  private final Commands commands;
  private final LongObjectMap<FollowedQueue> queues = new LongObjectHashMap<>();

  /** The queues that have changed since the last whole batch. */
  private final List<FollowedQueue> changed = new ArrayList<>();

  private final List<Long> erasedKeys = new ArrayList<>();

  /** The senders that have advanced since the last whole batch, or null for all. */
  private @Nullable Set<Long> senders;

  private long erasures;
  private final TransitWatch transit;
  private long passedBytes;
  private int partsSinceWhole;

  // The large message that is under way, and how many of its chunks have been sent.
  private long partialPosition = -1;
  private int partialChunks;

  /**
   * Whether the last batch was full before the replacements ended. They then go on first, so that a
   * large one is not begun again.
   */
  private boolean amidReplacements;

  /** Hears of every command until it is closed. */
  public FeedSource(ShardState state, Commands commands) {
    this.state = state;
    this.commands = commands;
    erasures = state.erasures().count();
    transit = new TransitWatch(state);
    state.feeds.add(this);
  }

  public void close() {
    state.feeds.remove(this);
  }

  /**
   * Adds a queue, and goes on from the cursor if that is a former state of it.
   *
   * @param salt differs after each promotion, since two sites may then have given one id to
   *     different messages
   */
  public void add(FeedCursor cursor, long salt) {
    remove(cursor.queueId());
    QueueState queue = state.queue(cursor.queueId());
    Origin origin = queue.origin;
    if (origin == null
        || ((origin.history() ^ salt) == cursor.history() && isAhead(cursor, origin, queue))) {
      origin = Origin.renewed(origin == null ? QueueDefinition.newId() : origin.history());
      commands.setOrigin(queue.id, origin);
    }
    FollowedQueue followed = new FollowedQueue(queue, origin.history() ^ salt, cursor);
    queues.put(queue.id, followed);
    changed(followed);
  }

  private static boolean isAhead(FeedCursor cursor, Origin origin, QueueState queue) {
    List<Long> own = queue.usedEnds();
    return cursor.version() > origin.version()
        || cursor.ends().stream()
            .anyMatch(
                end ->
                    MessageId.sequence(end) > FeedCursor.sequenceIn(own, MessageId.priority(end)));
  }

  public void remove(long queueId) {
    transit.reached(queueId);
    FollowedQueue followed = queues.remove(queueId);
    if (followed != null && followed.listedAsChanged) {
      transit.missed |= followed.passedOn;
      changed.remove(followed);
    }
  }

  private void changed(FollowedQueue queue) {
    if (!queue.listedAsChanged) {
      queue.listedAsChanged = true;
      changed.add(queue);
    }
  }

  /** Notes the command at this index, before it is applied. */
  void note(ByteBuf command, int start) {
    byte op = command.getByte(start);
    switch (op) {
      case Opcode.MESSAGE, Opcode.CHUNK, Opcode.ORIGIN -> {}
      case Opcode.DELETE_QUEUE -> remove(command.getLong(start + 1));
      case Opcode.SENDER_ADVANCED -> {
        if (senders != null
            && senders.add(command.getLong(start + 1))
            && senders.size() > SenderSequences.MAX_SENDERS) {
          senders = null;
        }
      }
      case Opcode.ERASE -> {
        if (erasedKeys.size() < FollowedErasures.MAX_KEYS) {
          erasedKeys.add(command.getLong(start + 1));
        }
      }
      default -> {
        // Queue ids are random, so no other first field is taken for one.
        FollowedQueue queue =
            command.writerIndex() - start > Long.BYTES
                ? queues.get(command.getLong(start + 1))
                : null;
        if (queue != null) {
          changed(queue);
          queue.note(op, command, start + 1 + Long.BYTES);
        }
      }
    }
  }

  void notePassing(Entry entry) {
    FollowedQueue queue = queues.get(entry.queueId());
    if (queue == null) {
      transit.passedUnfollowed(entry);
      return;
    }
    changed(queue);
    queue.passedOn = true;
    if (entry.sequence() < queue.laneOf(entry.subqueue()).next) {
      return;
    } else if (passedBytes + entry.storedSize() > MAX_PASSED_BYTES) {
      transit.missed = true;
      return;
    }
    ByteBuf parts = Unpooled.buffer((int) entry.storedSize() + 2 + (Page.WIDTH * Long.BYTES));
    // A large message is written in one go, whichever other is under way.
    long position = partialPosition;
    int chunks = partialChunks;
    partialPosition = -1;
    writeMessage(parts, entry, Integer.MAX_VALUE);
    partialPosition = position;
    partialChunks = chunks;
    queue.addPassed(entry, writeEntry(parts, entry));
    passedBytes += parts.writerIndex() + PASSED_OVERHEAD_BYTES;
  }

  void noteRelay() {
    transit.relayed = true;
  }

  void noteRemoval(Entry entry) {
    FollowedQueue queue = queues.get(entry.queueId());
    if (queue != null) {
      changed(queue);
      queue.noteChangeOf(entry);
      if (queue.isTakenByLink(entry)) {
        notePassing(entry);
      }
      queue.replaced.remove(entry.id());
    }
  }

  /**
   * Writes the next batch, with about this many bytes of messages at most, and returns whether it
   * is whole. It may leave the shard only once the commands so far are committed.
   */
  public boolean write(ByteBuf out, int limit) {
    long count = state.erasures().count();
    if (count != erasures) {
      queues.values().forEach(this::changed);
    }
    int start = out.writerIndex();
    out.writeBoolean(false);
    boolean whole =
        (!amidReplacements || writeReplacements(out, start + limit))
            && writeMessages(out, start + limit)
            && writeReplacements(out, start + limit);
    out.setBoolean(start, whole);
    partsSinceWhole = whole ? 0 : partsSinceWhole + 1;
    for (FollowedQueue queue : changed) {
      if (whole) {
        announce(out, queue);
        queue.writeRest(out, count);
        queue.listedAsChanged = false;
      } else if (queue.announced && (!queue.passedOn || partsSinceWhole > MAX_PARTS_WITH_PASSED)) {
        transit.missed |= queue.passedOn;
        queue.writeConsumed(out);
      }
      if (queue.announced) {
        queue.endBatch(commands, whole);
      }
    }
    if (whole) {
      changed.clear();
      passedBytes = 0;
      writeSenders(out);
      writeErasures(out, count);
    }
    return whole;
  }

  /** Call it after each batch. A new number begins a watch, and zero asks for none. */
  public Transit transit(long watch) {
    return transit.afterBatch(watch);
  }

  private void announce(ByteBuf out, FollowedQueue queue) {
    if (!queue.announced) {
      queue.writeAnnouncement(out, state.erasures().count());
    }
  }

  /** Goes by position in the journal, so that a body which several queues share is sent once. */
  private boolean writeMessages(ByteBuf out, int end) {
    PriorityQueue<FollowedQueue.Lane> lanes =
        new PriorityQueue<>(Comparator.comparingLong(lane -> lane.headPosition));
    for (FollowedQueue queue : changed) {
      queue.queue.subqueues().stream()
          .map(queue::laneOf)
          .filter(FollowedQueue.Lane::findHead)
          .forEach(lanes::add);
    }
    long written = -1;
    for (FollowedQueue.Lane lane; (lane = lanes.poll()) != null; ) {
      FollowedQueue.Passed passed = lane.passedHead;
      if (passed != null) {
        if (out.writerIndex() >= end) {
          return false;
        }
        announce(out, lane.owner());
        writePassed(out, passed);
        lane.passed.remove(passed.sequence());
        lane.next = passed.sequence() + 1;
      } else {
        Entry entry = Objects.requireNonNull(lane.head);
        if (lane.headPosition != written && !writeMessage(out, entry, end)) {
          return false;
        }
        announce(out, lane.owner());
        writeEntry(out, entry);
        lane.next = entry.sequence() + 1;
      }
      written = passed == null ? lane.headPosition : -1;
      if (lane.findHead()) {
        lanes.add(lane);
      }
    }
    return true;
  }

  private boolean writeReplacements(ByteBuf out, int end) {
    amidReplacements = true;
    for (FollowedQueue queue : changed) {
      for (Entry entry; (entry = queue.replaced.first()) != null; ) {
        if (!writeMessage(out, entry, end)) {
          return false;
        }
        announce(out, queue);
        out.writeByte(FeedOp.REPLACE).writeLong(entry.queueId()).writeLong(entry.id());
        queue.replaced.remove(entry.id());
      }
    }
    amidReplacements = false;
    return true;
  }

  private void writePassed(ByteBuf out, FollowedQueue.Passed passed) {
    ByteBuf parts = passed.parts();
    out.writeBytes(parts, 0, parts.writerIndex());
    passedBytes -= parts.writerIndex() + PASSED_OVERHEAD_BYTES;
    if (parts.getByte(0) == FeedOp.CHUNK) {
      // The standby gathers the chunks of one message at a time.
      partialPosition = -1;
    }
  }

  private static ByteBuf writeEntry(ByteBuf out, Entry entry) {
    out.writeByte(FeedOp.ENTRY).writeLong(entry.queueId()).writeLong(entry.id());
    for (int field = Page.DEADLINE; field < Page.WIDTH; field++) {
      out.writeLong(entry.page.get(entry.index, field));
    }
    return out;
  }

  /** Returns false if the batch is full before all of it is written. */
  private boolean writeMessage(ByteBuf out, Entry entry, int end) {
    if (out.writerIndex() >= end) {
      return false;
    } else if (entry.bodySize() <= Message.CHUNK_BYTES) {
      Message message = state.message(entry);
      out.writeByte(FeedOp.MESSAGE)
          .writeBytes(message.bytes(), message.start(), message.blockSize());
      return true;
    }
    if (partialPosition != entry.position()) {
      partialPosition = entry.position();
      partialChunks = 0;
    }
    for (int chunks = Bodies.chunkCount(entry.bodySize());
        partialChunks < chunks;
        partialChunks++) {
      if (out.writerIndex() >= end) {
        return false;
      }
      state.bodies.copyChunk(
          entry, partialChunks, out.writeByte(FeedOp.CHUNK).writeShort(partialChunks));
    }
    partialPosition = -1;
    state.bodies.copyBlock(entry.position(), out.writeByte(FeedOp.MESSAGE));
    return true;
  }

  private void writeSenders(ByteBuf out) {
    for (long sender : senders == null ? state.senders().ids() : senders) {
      out.writeByte(FeedOp.SENDER).writeLong(sender).writeLong(state.senders().next(sender));
    }
    senders = new LinkedHashSet<>();
  }

  private void writeErasures(ByteBuf out, long count) {
    List<Long> keys = erasedKeys.size() == count - erasures ? erasedKeys : List.of();
    out.writeByte(FeedOp.ERASURES).writeLong(count).writeInt(keys.size());
    keys.forEach(out::writeLong);
    erasedKeys.clear();
    erasures = count;
  }
}
