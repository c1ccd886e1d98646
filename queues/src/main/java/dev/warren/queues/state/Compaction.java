package dev.warren.queues.state;

import dev.warren.storage.Blocks;
import dev.warren.storage.Journal;
import dev.warren.storage.Position;
import dev.warren.storage.RecordKind;
import io.netty.buffer.ByteBuf;
import io.netty.util.collection.LongObjectHashMap;
import io.netty.util.collection.LongObjectMap;

/**
 * Copies the live messages of one segment to the end of a shard's journal, so that the segment can
 * be deleted. No command records this: the old segment stays until the next checkpoint, and
 * recovery finds the messages there.
 */
public final class Compaction {
  private final Journal journal;
  private final int segment;

  /** Maps old positions to new, so that a body that several queues share is copied once. */
  private final LongObjectMap<Long> copies = new LongObjectHashMap<>();

  private Compaction(Journal journal, int segment) {
    this.journal = journal;
    this.segment = segment;
  }

  public static void empty(int segment, Journal journal, ShardState state) {
    Compaction compaction = new Compaction(journal, segment);
    for (QueueState queue : state.queues()) {
      for (Subqueue subqueue : queue.subqueues()) {
        for (Page page : subqueue.pages()) {
          compaction.evacuate(page, state);
        }
      }
    }
    state.bodies.moveChunks(compaction::relocate);
    state.trail().evacuate(segment);
  }

  private void evacuate(Page page, ShardState state) {
    if (page.isStored() && Position.segment(page.storedAt()) == segment) {
      page.load();
    }
    if (page.lowestSegment <= segment && segment <= page.highestSegment) {
      page.lowestSegment = Integer.MAX_VALUE;
      page.highestSegment = 0;
      for (int i = 0; i < page.count; i++) {
        if (!PageBits.get(page.removed, i)) {
          Entry entry = new Entry(page, i);
          if (Position.segment(entry.position()) == segment) {
            state.bodies.move(entry, relocate(entry.position()));
          }
          page.include(entry.position());
        }
      }
    }
    state.spill(() -> true);
  }

  private long relocate(long position) {
    if (Position.segment(position) != segment) {
      return position;
    }
    Long known = copies.get(position);
    if (known != null) {
      return known;
    }
    ByteBuf source = journal.segments().verified(position);
    int size = Blocks.size(source, Position.offset(position));
    ByteBuf out = journal.append(RecordKind.BLOCKS, size);
    Long copy = journal.appendBase() + out.writerIndex();
    out.writeBytes(source, Position.offset(position), size);
    copies.put(position, copy);
    return copy;
  }
}
