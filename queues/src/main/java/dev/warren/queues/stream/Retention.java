package dev.warren.queues.stream;

import dev.warren.queues.definition.QueueSettings;
import dev.warren.queues.live.Consumer;
import dev.warren.queues.live.LiveQueue;
import dev.warren.queues.live.LiveStream;
import dev.warren.queues.live.StepClock;
import dev.warren.queues.message.DropCounts;
import dev.warren.queues.message.DropReason;
import dev.warren.queues.state.Commands;
import dev.warren.queues.state.ConsumerOffset;
import dev.warren.queues.state.Entry;
import dev.warren.queues.state.StreamState;
import java.util.Objects;
import java.util.stream.LongStream;

/** Drops what is beyond a stream's age or size, apart from the newest record of each key. */
public final class Retention {
  private static final int RECORDS_PER_TURN = 4_096;

  private final StepClock clock;
  private final Commands commands;
  private final DropCounts drops;

  public Retention(StepClock clock, Commands commands, DropCounts drops) {
    this.clock = clock;
    this.commands = commands;
    this.drops = drops;
  }

  /** Whether time passing, or a consumer advancing, may leave something to drop. */
  public static boolean needsWatching(LiveQueue queue) {
    StreamState stream = queue.state.stream();
    return (queue.settings.maxAgeMs() != QueueSettings.UNLIMITED && stream.retainedBytes() > 0)
        || (queue.settings.keyHeader() != null
            && queue.stream().deletionsSweptBelow < stream.retainedFrom());
  }

  /** Returns whether there is more to do. */
  public boolean trim(LiveQueue queue) {
    return !queue.isArriving() && (advance(queue) || sweepDeletions(queue));
  }

  private boolean advance(LiveQueue queue) {
    StreamState stream = queue.state.stream();
    long oldestMs = clock.nowMs() - queue.settings.maxAgeMs();
    long excess = stream.retainedBytes() - queue.settings.maxBytes();
    if (oldestMs < 0 && excess <= 0) {
      return false;
    }

    long from = stream.retainedFrom();
    int done = 0;
    for (Entry entry; done < RECORDS_PER_TURN && (entry = stream.from(from)) != null; done++) {
      // The newest record stays whatever its size, so that consumers can see it.
      if (entry.timeMs() >= oldestMs
          && (excess <= 0 || entry.sequence() + 1 == stream.nextOffset())) {
        break;
      }
      excess -= entry.storedSize();
      from = entry.sequence() + 1;
    }
    if (done > 0) {
      long before = queue.state.messages();
      commands.retain(queue.id(), from);
      drops.add(DropReason.RETENTION, before - queue.state.messages());
    }
    return done == RECORDS_PER_TURN;
  }

  /**
   * Removes old deletion records. Each stays until every known consumer has passed it, or one would
   * keep the key.
   */
  private boolean sweepDeletions(LiveQueue queue) {
    LiveStream live = queue.stream();
    if (!live.sweepDue) {
      return false;
    }
    StreamState stream = queue.state.stream();
    long below = Math.min(stream.retainedFrom(), slowestConsumer(queue));
    for (int done = 0; done < RECORDS_PER_TURN; done++) {
      Entry entry = stream.from(live.deletionsSweptBelow);
      if (entry == null || entry.sequence() >= below) {
        live.deletionsSweptBelow = Math.max(live.deletionsSweptBelow, below);
        live.sweepDue = false;
        return false;
      }
      live.deletionsSweptBelow = entry.sequence() + 1;
      if (entry.bodySize() == 0) {
        commands.remove(entry);
      }
    }
    return true;
  }

  private static long slowestConsumer(LiveQueue queue) {
    return LongStream.concat(
            queue.state.stream().consumerOffsets().values().stream()
                .mapToLong(ConsumerOffset::next),
            queue.consumers.all().stream().mapToLong(Retention::nextOffsetOf))
        .min()
        .orElse(Long.MAX_VALUE);
  }

  /**
   * Returns a consumer's next offset. One that followed a move has none yet, and may be anywhere
   * unless it has a name.
   */
  private static long nextOffsetOf(Consumer consumer) {
    if (consumer.streamCursor != null) {
      return consumer.streamCursor.next;
    }
    return Objects.requireNonNull(consumer.readSpec).name() == null ? 0 : Long.MAX_VALUE;
  }
}
