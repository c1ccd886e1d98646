package dev.warren.queues.state;

import dev.warren.storage.Blocks;
import dev.warren.storage.Journal;
import dev.warren.storage.RecordKind;
import dev.warren.storage.Segments;
import io.netty.buffer.ByteBuf;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Keeps a shard's index of messages within a fixed amount of heap, by spilling its oldest pages to
 * the journal.
 */
final class Pages {
  /** Smaller pages are not spilled, since that would save little heap. */
  private static final int MIN_SPILLED_ENTRIES = 64;

  final Segments segments;
  final Timers timers = new Timers();

  /** Called with each page that is read from a checkpoint, before any of its entries is used. */
  Consumer<Page> onRead = page -> {};

  private final Journal journal;
  private final int residentLimit;
  private final Blocks blocks = new Blocks();
  private final Set<Page> spillable = new LinkedHashSet<>();
  private int residentEntries;

  Pages(Journal journal, int residentLimit) {
    this.journal = journal;
    this.segments = journal.segments();
    this.residentLimit = residentLimit;
  }

  void grew(Page page) {
    if (page.count > MIN_SPILLED_ENTRIES) {
      residentEntries++;
    } else if (page.count == MIN_SPILLED_ENTRIES) {
      loaded(page);
    }
  }

  void loaded(Page page) {
    if (page.count >= MIN_SPILLED_ENTRIES) {
      spillable.add(page);
      residentEntries += page.count;
    }
  }

  void discard(Page page) {
    timers.cancel(page);
    if (page.isStored()) {
      segments.release(page.storedAt(), page.storedSize());
    } else {
      unlist(page);
    }
  }

  private void unlist(Page page) {
    if (page.count >= MIN_SPILLED_ENTRIES && spillable.remove(page)) {
      residentEntries -= page.count;
    }
  }

  boolean overLimit() {
    return residentEntries > residentLimit;
  }

  void spillOldest() {
    Page page = spillable.iterator().next();
    page.prepareToSpill();
    ByteBuf out = journal.append(RecordKind.BLOCKS, page.storedSize());
    int start = Blocks.begin(out);
    page.writeEntries(out);
    blocks.end(out, start);
    unlist(page);
    page.spilledTo(journal.appendBase() + start);
    segments.retain(page.storedAt(), page.storedSize());
  }
}
