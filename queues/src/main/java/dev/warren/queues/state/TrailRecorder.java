package dev.warren.queues.state;

import dev.warren.codec.FieldTable;
import dev.warren.codec.Octets;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.TrailLimits;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;
import dev.warren.queues.trail.ErasedKey;
import dev.warren.queues.trail.TrailContext;
import dev.warren.queues.trail.TrailPages;
import dev.warren.queues.trail.TrailRows;
import dev.warren.queues.trail.TrailStep;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Records what a leader does with stamped messages. It collects the rows of a step and writes them
 * as one command, in the same group as what they describe, so a crash never separates the two.
 */
public final class TrailRecorder {
  private static final int MAX_COMMAND_BYTES = 16 << 10;
  private static final long NO_ID = -1;

  private final Commands commands;
  private final TrailPages pages;
  private final TrailRows rows = new TrailRows();
  private final int flushAtBytes;
  private long nowMs;

  TrailRecorder(Commands commands, TrailPages pages) {
    this.commands = commands;
    this.pages = pages;
    this.flushAtBytes = Math.min(MAX_COMMAND_BYTES, pages.pageBytes());
  }

  /** Sets the time. The trail's never goes back, whatever the clocks of this and former leaders. */
  public void setTime(long timeMs) {
    nowMs = Math.max(timeMs, Math.max(nowMs, pages.lastMs()));
  }

  /** Notes a message that has just been added to a queue with this priority. */
  public void enqueued(
      QueueState queue, QueueDefinition definition, long vhostId, Message message, int priority) {
    byte[] stamp = message.stamp();
    if (stamp != null) {
      long id = MessageId.of(priority, queue.subqueue(priority).nextSequence() - 1);
      arrived(queue, definition, vhostId, stamp, id);
    }
  }

  /** Notes a message that has come from its queue's former shard. */
  public void movedIn(Entry entry, QueueDefinition definition, long vhostId, Message message) {
    byte[] stamp = message.stamp();
    if (stamp != null) {
      arrived(entry.subqueue().queue, definition, vhostId, stamp, entry.id());
    }
  }

  private void arrived(
      QueueState queue, QueueDefinition definition, long vhostId, byte[] stamp, long id) {
    queue.trailed = true;
    rows.addArrival(
        contextOf(queue, definition, vhostId, stamp), stamp, id, TrailStep.ENQUEUED, null, nowMs);
    flushIfFull();
  }

  /** Notes a message that a queue did not take, and what was done with it instead. */
  public void refused(
      QueueState queue,
      QueueDefinition definition,
      long vhostId,
      Message message,
      TrailStep step,
      DropReason reason) {
    byte[] stamp = message.stamp();
    if (stamp != null) {
      rows.addArrival(
          contextOf(queue, definition, vhostId, stamp), stamp, NO_ID, step, reason, nowMs);
      flushIfFull();
    }
  }

  /** Notes a message that no queue wants. Its notes name its virtual host. */
  public void unrouted(Message message) {
    byte[] stamp = message.stamp();
    FieldTable notes = stamp == null ? FieldTable.EMPTY : message.notes();
    String vhost = notes.text(Notes.VHOST);
    if (stamp != null && vhost != null) {
      TrailContext context = TrailContext.unrouted(Notes.vhostId(notes), vhost, stamp);
      rows.addArrival(context, stamp, NO_ID, TrailStep.DROPPED, DropReason.UNROUTABLE, nowMs);
      flushIfFull();
    }
  }

  private static TrailContext contextOf(
      QueueState queue, QueueDefinition definition, long vhostId, byte[] stamp) {
    if (queue.trailContext == null || !queue.trailContext.covers(vhostId, stamp)) {
      queue.trailContext = TrailContext.of(definition, vhostId, stamp);
    }
    return queue.trailContext;
  }

  /** Notes a step of a message that stays in its queue. */
  public void note(QueueState queue, long id, TrailStep step) {
    mark(queue, null, id, step, null);
  }

  /** Notes what a stream's consumer has done with a record. The name is null if it has none. */
  public void read(QueueState stream, @Nullable Octets name, long offset, TrailStep step) {
    mark(stream, name, offset, step, step == TrailStep.DROPPED ? DropReason.REJECTED : null);
  }

  /** Notes why a message has left its queue. Call it after the removal. */
  public void left(QueueState queue, long id, TrailStep step, @Nullable DropReason reason) {
    if (queue.trailed) {
      mark(queue, null, id, step, reason);
      queue.trailed = queue.messages() > 0;
    }
  }

  /** As {@link #left}, for several messages. */
  public void acknowledged(QueueState queue, long[] ids, TrailStep step) {
    if (queue.trailed) {
      for (long id : ids) {
        mark(queue, null, id, step, null);
      }
      queue.trailed = queue.messages() > 0;
    }
  }

  /** Notes that a purge or a deletion is about to drop a queue's messages. */
  public void dropping(QueueState queue, DropReason reason) {
    if (queue.trailed) {
      queue.forEach(
          entry -> {
            if (reason == DropReason.QUEUE_DELETED || !entry.isHeld()) {
              mark(queue, null, entry.id(), TrailStep.DROPPED, reason);
            }
          });
    }
  }

  private void mark(
      QueueState queue,
      @Nullable Octets reader,
      long id,
      TrailStep step,
      @Nullable DropReason reason) {
    if (queue.trailed) {
      rows.addMark(queue.id, reader, id, step, reason, nowMs);
      flushIfFull();
    }
  }

  private void flushIfFull() {
    if (rows.bytes() >= flushAtBytes) {
      flush();
    }
  }

  /** Writes the rows so far. Call it before the group of commands ends. */
  public void flush() {
    if (!rows.isEmpty()) {
      commands.trail(
          TrailState.ROWS, Long.BYTES + rows.bytes(), out -> rows.write(out.writeLong(nowMs)));
      rows.clear();
    }
  }

  /** Drops the pages that are beyond these limits. */
  public void trim(TrailLimits limits) {
    flush();
    long first = pages.firstWithin(limits, nowMs);
    if (first > 0) {
      commands.trail(TrailState.DROP, Long.BYTES, out -> out.writeLong(first));
    }
  }

  /**
   * Removes a key's events that were published to these exchanges by this time, and returns how
   * many entries they had. This counts as one of the shard's {@link Erasures}, so every replica
   * scrubs its files.
   */
  public long erase(
      String vhost, String header, KeyHash key, long untilMs, Predicate<String> exchanges) {
    flush();
    Map<String, Long> counts = pages.count(vhost, header, key.tag(), untilMs);
    counts.keySet().removeIf(exchanges.negate());
    ErasedKey erased =
        new ErasedKey(key.tag(), vhost, header, untilMs, List.copyOf(counts.keySet()));
    ByteBuf fields = Unpooled.buffer();
    erased.write(fields);
    // With this the scrubbing always finds a segment, and so replaces the checkpoint, whose open
    // page may be the last place that has the key.
    fields.writeLong(key.tag());
    commands.trail(TrailState.ERASE, fields.readableBytes(), out -> out.writeBytes(fields));
    return counts.values().stream().mapToLong(Long::longValue).sum();
  }
}
