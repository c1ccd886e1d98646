package dev.warren.queues.state;

import dev.warren.queues.message.Message;
import dev.warren.storage.Blocks;
import dev.warren.storage.Inspection;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Replays a damaged journal for a salvage, although some commands are missing. A message's sequence
 * is implicit, so after a gap the sequences of later messages are unknown, and commands that name
 * one are skipped. A stream can resume, since each record holds its offset.
 */
final class GappedReplay implements Inspection.Visitor {
  /** No stream record is smaller. */
  private static final int MIN_RECORD_BYTES = 40;

  private static final long NO_MESSAGE = -1;

  private final SalvagedQueues salvaged;
  private final ByteBuf command = Unpooled.buffer();

  /** For each subqueue, the next sequence at the first gap. Those below it are certain. */
  private final Map<Subqueue, Long> certainBelow = new HashMap<>();

  /** For each stream, what {@link #gapBytes} was when its next offset was last certain. */
  private final Map<Long, Long> placedAt = new HashMap<>();

  /** For each erased key's hash, the position of its erasure, whose removals may be in a gap. */
  private final Map<Long, Long> erasedAt = new HashMap<>();

  /** The queue that has remembered a message's id, until the message follows. */
  private @Nullable Long awaitingMessage;

  private boolean begun;
  private long gapBytes;
  private long messagePosition = NO_MESSAGE;

  GappedReplay(SalvagedQueues salvaged) {
    this.salvaged = salvaged;
  }

  @Override
  public List<Integer> blocksIn(ByteBuf bytes, int start, int end) {
    List<Integer> blocks = new ArrayList<>();
    for (int at = start; at >= 0 && at < end; at = Opcode.end(bytes, at, end)) {
      if (holdsBlock(bytes.getByte(at)) && Blocks.fits(bytes, at + 1, end)) {
        blocks.add(at + 1);
      }
    }
    return blocks;
  }

  private static boolean holdsBlock(byte op) {
    return op == Opcode.MESSAGE || op == Opcode.CHUNK;
  }

  @Override
  public void gap(long maxBytes) {
    for (QueueState queue : salvaged.state.queues()) {
      if (gapBytes == 0) {
        queue.subqueues().forEach(subqueue -> certainBelow.put(subqueue, subqueue.nextSequence()));
      }
      // Drop all claims. If one was released in the gap, its messages would be taken for repeats.
      queue.claims().forEach(claim -> queue.closeClaim(claim.link));
    }
    if (awaitingMessage != null) {
      salvaged.damage(awaitingMessage).hasStrayId = true;
    }
    gapBytes += maxBytes;
    dropPendingMessage();
  }

  private void dropPendingMessage() {
    messagePosition = NO_MESSAGE;
    salvaged.state.dropPendingChunks();
  }

  @Override
  public void commands(ByteBuf bytes, int start, int end, long base) {
    begun = true;
    for (int at = start, next; at < end; at = next) {
      next = Opcode.end(bytes, at, end);
      if (next < 0) {
        throw new IllegalStateException("unknown command at " + (base + at));
      }
      switch (bytes.getByte(at)) {
        case Opcode.MESSAGE -> messagePosition = base + at + 1;
        case Opcode.REMEMBER -> awaitingMessage = bytes.getLong(at + 1);
        case Opcode.ENQUEUE, Opcode.APPEND -> awaitingMessage = null;
        default -> {}
      }
      // A salvage leaves the trail behind, since its pages may lie in what is damaged.
      if (bytes.getByte(at) != Opcode.TRAIL && (gapBytes == 0 || mayApply(bytes, at, base))) {
        salvaged.state.apply(bytes, at, next, base);
      }
    }
    salvaged.state.spill(() -> true);
  }

  private boolean mayApply(ByteBuf in, int start, long base) {
    int at = start + 1;
    return switch (in.getByte(start)) {
      case Opcode.ENQUEUE -> {
        salvaged.damage(in.getLong(at)).lost += messagePosition == NO_MESSAGE ? 1 : 0;
        yield messagePosition != NO_MESSAGE;
      }
      case Opcode.APPEND -> {
        long id = in.getLong(at);
        boolean placed =
            messagePosition != NO_MESSAGE
                && (placedAt.getOrDefault(id, 0L) == gapBytes || place(id) != null);
        if (placed) {
          placedAt.put(id, gapBytes);
        }
        yield placed;
      }
      case Opcode.REMOVE -> {
        remove(salvaged.state.queue(in.getLong(at)), in.getLong(at + 8), in.getInt(at + 16));
        yield false;
      }
      case Opcode.FAILED -> isCertain(salvaged.state.queue(in.getLong(at)), in.getLong(at + 8));
      case Opcode.REPLACE ->
          messagePosition != NO_MESSAGE
              && isCertain(salvaged.state.queue(in.getLong(at)), in.getLong(at + 8));
      case Opcode.CLAIM -> isCertain(salvaged.state.queue(in.getLong(at)), in.getLong(at + 24));
      case Opcode.ERASE -> {
        erasedAt.put(in.getLong(at), base + at);
        yield true;
      }
      default -> true;
    };
  }

  private boolean isCertain(QueueState queue, long messageId) {
    return queue.isStream()
        || MessageId.sequence(messageId)
            < certainBelow.getOrDefault(queue.subqueue(MessageId.priority(messageId)), 0L);
  }

  private void remove(QueueState queue, long firstId, int count) {
    for (long id = firstId; id < firstId + count; id++) {
      Entry entry = queue.find(id);
      if (!isCertain(queue, id)) {
        salvaged.damage(queue.id).ignoredRemovals++;
      } else if (entry != null) {
        salvaged.remove(entry);
      }
    }
  }

  /**
   * Advances a stream to the offset of the message last stored, and returns that message if it
   * could.
   */
  private @Nullable Message place(long queueId) {
    Message record = salvaged.messageAt(messagePosition);
    QueueState queue = salvaged.state.queue(queueId);
    long next = queue.stream().nextOffset();
    long offset = record == null ? -1 : SalvagedQueues.offsetOf(record);
    if (offset > next) {
      salvaged.damage(queueId).lose(next, offset - next);
      salvaged.damage(queueId).doubtBelow = offset;
      queue.subqueue(0).skipTo(offset);
    }
    return offset < next ? null : record;
  }

  /**
   * Recovers the intact messages that are followed, with nothing unknown between, by a command that
   * adds them to a known queue. Queue ids are random, so one that matches is as good as a checksum.
   */
  @Override
  public void damagedBytes(ByteBuf bytes, int start, int end, long base) {
    byte previous = 0;
    for (int at = start; at < end; ) {
      byte op = bytes.getByte(at);
      int next = Opcode.end(bytes, at, end);
      if (next >= 0 && holdsBlock(op) && salvaged.segments.isIntact(base + at + 1)) {
        messagePosition = op == Opcode.MESSAGE ? base + at + 1 : NO_MESSAGE;
        salvaged.state.apply(bytes, at, next, base);
      } else if (next >= 0 && op == Opcode.ERASE && previous == Opcode.REMOVE) {
        erasedAt.put(bytes.getLong(at + 1), base + at);
      } else if (next - at > Long.BYTES
          && !holdsBlock(op)
          && salvaged.knows(bytes.getLong(at + 1))) {
        recover(bytes, at);
      } else {
        dropPendingMessage();
        previous = 0;
        at++;
        continue;
      }
      previous = op;
      at = next;
    }
    dropPendingMessage();
    salvaged.state.spill(() -> true);
  }

  private void recover(ByteBuf in, int start) {
    long queueId = in.getLong(start + 1);
    byte op = in.getByte(start);
    if (op != Opcode.ENQUEUE && op != Opcode.APPEND) {
      return;
    }
    command.clear();
    if (salvaged.isDefinedAsStream(queueId)) {
      recoverRecord(queueId);
    } else if (op == Opcode.ENQUEUE) {
      recoverMessage(queueId, in, start + 9);
    }
    if (command.isReadable()) {
      salvaged.state.apply(command, 0, command.writerIndex(), 0);
      salvaged.damage(queueId).recovered++;
    }
  }

  private void recoverRecord(long queueId) {
    Message record = messagePosition == NO_MESSAGE ? null : place(queueId);
    if (record != null) {
      KeyHash key = salvaged.keyOf(queueId, record);
      command.writeByte(Opcode.APPEND).writeLong(queueId).writeLong(record.timeMs());
      command.writeBoolean(key != null);
      if (key != null) {
        key.write(command);
      }
    }
  }

  private void recoverMessage(long queueId, ByteBuf in, int at) {
    Message message = messagePosition == NO_MESSAGE ? null : salvaged.messageAt(messagePosition);
    int flags = in.getByte(at + 1);
    long deadlineMs = (flags & Opcode.DEADLINE_FLAG) == 0 ? Entry.NEVER : in.getLong(at + 2);
    if (message == null || deadlineMs < message.timeMs()) {
      salvaged.damage(queueId).lost++;
      return;
    }
    command.writeByte(Opcode.ENQUEUE).writeLong(queueId);
    command.writeByte(Math.min(in.getUnsignedByte(at), message.priority()));
    // Always mark it persistent: keeping a transient message is safer than trusting a damaged flag.
    command.writeByte(Opcode.PERSISTENT_FLAG | Opcode.DEADLINE_FLAG).writeLong(deadlineMs);
  }

  boolean hasBegun() {
    return begun || gapBytes > 0;
  }

  /** Returns whether there was a gap. */
  boolean finish() {
    for (QueueState queue : salvaged.state.queues()) {
      if (gapBytes > 0 && queue.isStream()) {
        finishStream(queue);
      }
    }
    return gapBytes > 0;
  }

  private void finishStream(QueueState queue) {
    long unseen = (gapBytes - placedAt.getOrDefault(queue.id, 0L)) / MIN_RECORD_BYTES;
    if (unseen > 0) {
      // Skip the offsets that may be lost, or a consumer would pass over a new record that reused
      // one.
      salvaged.damage(queue.id).doubtBelow = queue.stream().nextOffset();
      queue.subqueue(0).skipTo(queue.stream().nextOffset() + unseen);
    }
    queue.forEach(
        page -> !erasedAt.isEmpty(),
        entry -> {
          KeyHash key = entry.key();
          if (key != null && entry.position() < erasedAt.getOrDefault(key.high(), 0L)) {
            salvaged.remove(entry);
          }
        });
  }
}
