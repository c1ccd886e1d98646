package dev.warren.queues.state;

import dev.warren.queues.message.Message;
import dev.warren.storage.Position;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Salvages what it can of a damaged index page. An entry is kept only if the journal confirms it: a
 * stream's record contains its offset, and a message is followed by the command that enqueued it.
 */
final class PageRepair {
  private final SalvagedQueues salvaged;

  PageRepair(SalvagedQueues salvaged) {
    this.salvaged = salvaged;
  }

  void check(Page page) {
    if (!page.isStored() || salvaged.segments.isIntact(page.storedAt())) {
      return;
    }
    boolean present =
        Position.offset(page.storedAt()) + page.storedSize()
            <= salvaged.segments.bytes(page.storedAt()).capacity();
    List<Entry> confirmed = new ArrayList<>();
    if (present) {
      page.loadUnverified();
      for (int i = 0; i < page.count; i++) {
        Entry entry = new Entry(page, i);
        if (!PageBits.get(page.removed, i) && restore(entry)) {
          confirmed.add(entry);
        }
      }
    }
    BitSet kept =
        salvaged.isDefinedAsStream(page.subqueue.queue.id) ? all(confirmed) : inOrder(confirmed);
    QueueDamage damage = salvaged.damage(page.subqueue.queue.id);
    damage.recovered += kept.cardinality();
    for (int i = 0; i < page.count; i++) {
      if (!PageBits.get(page.removed, i) && !kept.get(i)) {
        page.removed = PageBits.set(page.removed, i);
        page.live--;
        damage.lose(page.firstSequence + i, 1);
        damage.doubtBelow = Math.max(damage.doubtBelow, page.firstSequence + i);
      }
    }
  }

  private static BitSet all(List<Entry> entries) {
    BitSet kept = new BitSet();
    entries.forEach(entry -> kept.set(entry.index));
    return kept;
  }

  /**
   * Keeps the entries whose positions rise, since a damaged one can point at another message of the
   * same queue and size.
   */
  private static BitSet inOrder(List<Entry> entries) {
    BitSet kept = all(entries);
    for (int i = 1; i < entries.size(); i++) {
      if (entries.get(i - 1).position() >= entries.get(i).position()) {
        kept.clear(entries.get(i - 1).index);
        kept.clear(entries.get(i).index);
      }
    }
    return kept;
  }

  /** Rebuilds an entry from the message at its position, and returns whether that confirms it. */
  private boolean restore(Entry entry) {
    // A smaller block has no room for a message's header.
    Message message =
        salvaged.segments.isIntact(entry.position()) && entry.blockSize() >= 3 * Long.BYTES
            ? salvaged.messageAt(entry.position())
            : null;
    if (message == null
        || message.blockSize() != entry.blockSize()
        || message.bodySize() != entry.bodySize()) {
      return false;
    }
    entry.page.set(entry.index, Page.FAILURES, 0);
    entry.page.set(entry.index, Page.NOT_BEFORE, 0);
    if (!salvaged.isDefinedAsStream(entry.queueId())) {
      return restoreFromCommand(entry, message);
    }
    setPersistent(entry, true);
    entry.describeRecord(message.timeMs(), salvaged.keyOf(entry.queueId(), message));
    return SalvagedQueues.offsetOf(message) == entry.sequence();
  }

  private static boolean restoreFromCommand(Entry entry, Message message) {
    ByteBuf in = message.bytes();
    int at = message.start() + message.blockSize();
    while (at >= 0 && at < in.capacity() && in.getByte(at) > Opcode.MESSAGE) {
      int end = Opcode.end(in, at, in.capacity());
      if (end >= 0
          && in.getByte(at) == Opcode.ENQUEUE
          && in.getLong(at + 1) == entry.queueId()
          && in.getUnsignedByte(at + 9) == entry.subqueue().priority) {
        int flags = in.getByte(at + 10);
        setPersistent(entry, (flags & Opcode.PERSISTENT_FLAG) != 0);
        long deadlineMs = (flags & Opcode.DEADLINE_FLAG) == 0 ? Entry.NEVER : in.getLong(at + 11);
        entry.page.set(entry.index, Page.DEADLINE, deadlineMs);
        return true;
      }
      at = end;
    }
    return false;
  }

  private static void setPersistent(Entry entry, boolean persistent) {
    long sizes = Entry.sizes(entry.blockSize(), entry.bodySize(), persistent);
    entry.page.set(entry.index, Page.SIZES, sizes);
  }
}
