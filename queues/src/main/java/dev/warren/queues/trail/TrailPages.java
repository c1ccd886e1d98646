package dev.warren.queues.trail;

import dev.warren.codec.Octets;
import dev.warren.queues.definition.TrailLimits;
import dev.warren.storage.Journal;
import dev.warren.storage.Position;
import dev.warren.storage.Segments;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import java.util.function.LongPredicate;

/**
 * One shard's part of the trail, as a list of pages from the oldest to the newest. It is part of
 * the shard's state and lies in its journal, so it is committed, replicated and encrypted with the
 * messages that it describes.
 */
public final class TrailPages {
  /**
   * A page of a quiet shard is closed after this, so that its first rows can be dropped in time.
   */
  private static final long MAX_PAGE_SPAN_MS = TimeUnit.HOURS.toMillis(1);

  /** Rows are left out once this much waits for room on the disk. */
  private static final int MAX_UNSTORED_BYTES = 32 << 20;

  private static final int PAGES_GATHERED_AT_ONCE = 32;

  /** An erasure whose key may still be in the pages that were in the journal by then. */
  private record Erasure(long number, ErasedKey key, long belowPage) {}

  final List<TrailPage> pages = new ArrayList<>();
  final Segments segments;
  private final Journal journal;
  private final int pageBytes;
  private final Deque<TrailPage> unstored = new ArrayDeque<>();
  private final List<Erasure> erasures = new ArrayList<>();

  private long nextNumber;
  private long lastMs;

  public TrailPages(Journal journal, int pageBytes) {
    this.journal = journal;
    this.segments = journal.segments();
    this.pageBytes = pageBytes;
  }

  public int pageBytes() {
    return pageBytes;
  }

  public boolean isEmpty() {
    return pages.isEmpty();
  }

  /** The time of the newest row. No later row may have an earlier one. */
  public long lastMs() {
    return lastMs;
  }

  public TrailUsage usage() {
    return new TrailUsage(
        pages.stream().mapToLong(page -> page.arrivals).sum(),
        pages.stream().mapToLong(TrailPage::bytes).sum(),
        isEmpty() ? 0 : pages.get(0).firstMs);
  }

  /** Adds what {@link TrailRows#write} has written, and names the queues of its arrivals. */
  public void add(ByteBuf in, long timeMs, LongConsumer queues) {
    List<Octets> contexts = TrailRows.readContexts(in);
    ByteBuf rows = TrailRows.readRows(in);
    long firstMs = Row.timeMs(rows.getLong(0));
    lastMs = timeMs;
    contexts.forEach(encoded -> queues.accept(TrailContext.queueIdIn(encoded)));
    if (unstored.size() > MAX_UNSTORED_BYTES / pageBytes) {
      return;
    }
    TrailPage page = openPage(firstMs);
    page.arrivals += Objects.requireNonNull(page.rows).addAll(contexts, rows);
    page.lastMs = timeMs;
    page.closed = page.bytes() >= pageBytes;
  }

  private TrailPage openPage(long timeMs) {
    TrailPage page = unstored.peekLast();
    if (page != null) {
      page.closed |= timeMs - page.firstMs > MAX_PAGE_SPAN_MS;
    }
    if (page == null || page.closed) {
      page = new TrailPage(nextNumber++, timeMs);
      pages.add(page);
      unstored.add(page);
    }
    return page;
  }

  /** Returns the number of the first page within these limits, or zero if all are. */
  public long firstWithin(TrailLimits limits, long nowMs) {
    long excess = usage().bytes() - limits.maxBytes();
    long first = 0;
    for (TrailPage page : pages) {
      if (excess <= 0 && page.lastMs >= nowMs - limits.maxAgeMs()) {
        break;
      }
      excess -= page.bytes();
      first = page.number + 1;
    }
    return first;
  }

  public void dropBelow(long number) {
    pages.stream().filter(page -> page.number < number).forEach(page -> page.release(segments));
    pages.removeIf(page -> page.number < number);
    unstored.removeIf(page -> page.number < number);
  }

  /**
   * Removes a key from the pages on the heap. Those in the journal lose it when they are copied,
   * which the scrubbing of this erasure sees to, and hide it until then.
   */
  public void erase(ErasedKey key, long number) {
    unstored.forEach(page -> page.arrivals -= Objects.requireNonNull(page.rows).remove(key));
    erasures.add(
        new Erasure(number, key, unstored.isEmpty() ? nextNumber : unstored.getFirst().number));
  }

  public void scrubbedUpTo(long number) {
    erasures.removeIf(erasure -> erasure.number <= number);
  }

  private List<ErasedKey> erasedFrom(TrailPage page) {
    return erasures.stream()
        .filter(erasure -> page.number < erasure.belowPage)
        .map(Erasure::key)
        .toList();
  }

  /** Counts the entries of a key that were published by this time, for each exchange. */
  public Map<String, Long> count(String vhost, String header, long keyTag, long untilMs) {
    Map<String, Long> counts = new TreeMap<>();
    for (TrailPage page : pages) {
      visit(
          page,
          keyTag,
          (context, row) -> {
            if (context.vhost.equals(vhost)
                && context.source.header().equals(header)
                && Row.publishedByMs(row, 0) <= untilMs) {
              counts.merge(context.source.exchange(), 1L, Long::sum);
            }
          });
    }
    return counts;
  }

  /** Visits a page's arrivals of one key. A row is valid during its visit. */
  void visit(TrailPage page, long keyTag, BiConsumer<TrailContext, ByteBuf> visitor) {
    if (page.arrivals == 0) {
      return;
    }
    PageView view = page.view(segments);
    ByteBuf rows = view.bucket(view.bucketOf(true, keyTag));
    Map<Integer, TrailContext> contexts = new HashMap<>();
    List<ErasedKey> erased = erasedFrom(page).stream().filter(key -> key.tag() == keyTag).toList();
    for (int at = 0, size; at < rows.writerIndex(); at += size) {
      long header = rows.getLong(at);
      size = Row.size(header);
      if (rows.getLong(at + Row.HASH) == keyTag && Row.isArrival(header)) {
        ByteBuf row = rows.slice(at, size);
        TrailContext context =
            contexts.computeIfAbsent(
                row.getUnsignedShort(Row.CONTEXT),
                index -> new TrailContext(view.contexts().get(index)));
        if (erased.stream().noneMatch(key -> key.covers(context, Row.publishedByMs(row, 0)))) {
          visitor.accept(context, row);
        }
      }
    }
  }

  /** Moves the closed pages from the heap to the journal. No group of commands may be open. */
  public void spill(BooleanSupplier mayWrite) {
    while (!unstored.isEmpty() && unstored.getFirst().closed && mayWrite.getAsBoolean()) {
      unstored.removeFirst().store(journal, List.of());
    }
  }

  /** Copies the pages of a segment to the end of the journal. */
  public void evacuate(int segment) {
    for (TrailPage page : pages) {
      if (page.rows == null && Position.segment(page.position) == segment) {
        page.store(journal, erasedFrom(page));
      }
    }
  }

  /**
   * Copies scattered pages into a segment of their own, once there are enough of them. They outlive
   * the messages around them, and would otherwise keep up to eight times their size on the disk.
   */
  public void gather(LongPredicate takeDiskSpace) {
    long wanted = (long) PAGES_GATHERED_AT_ONCE * pageBytes;
    List<TrailPage> scattered = new ArrayList<>();
    long bytes = 0;
    for (TrailPage page : pages) {
      if (page.rows == null && !page.gathered && bytes < wanted) {
        scattered.add(page);
        bytes += page.bytes();
      }
    }
    if (bytes >= wanted && takeDiskSpace.test(bytes)) {
      journal.rollSegment(Position.segment(journal.appendBase()));
      for (TrailPage page : scattered) {
        page.store(journal, erasedFrom(page));
        page.gathered = true;
      }
      journal.rollSegment(Position.segment(journal.appendBase()));
    }
  }

  public void write(ByteBuf out) {
    out.writeLong(nextNumber).writeLong(lastMs).writeInt(pages.size());
    pages.forEach(page -> page.write(out));
    out.writeInt(erasures.size());
    for (Erasure erasure : erasures) {
      erasure.key.write(out.writeLong(erasure.number));
      out.writeLong(erasure.belowPage);
    }
  }

  public void read(ByteBuf in) {
    nextNumber = in.readLong();
    lastMs = in.readLong();
    for (int left = in.readInt(); left > 0; left--) {
      pages.add(TrailPage.read(in));
    }
    pages.stream().filter(page -> page.rows != null).forEach(unstored::add);
    for (int left = in.readInt(); left > 0; left--) {
      erasures.add(new Erasure(in.readLong(), ErasedKey.read(in), in.readLong()));
    }
  }
}
