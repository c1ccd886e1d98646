package dev.warren.queues.trail;

import dev.warren.codec.Octets;
import io.netty.buffer.ByteBuf;
import io.netty.util.collection.LongObjectHashMap;
import io.netty.util.collection.LongObjectMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks up one key in a shard's trail. It goes back through the pages for the key's arrivals, and
 * then forward from each arrival for its marks, until its message has left the queue.
 */
public final class TrailSearch {
  /** Bounds the memory and time of a search, whatever the fan-out. */
  private static final int MAX_PASSAGES = 10_000;

  private record Found(TrailStamp stamp, List<Passage> passages) {}

  private final TrailPages trail;
  private final QueueView queues;
  private final TrailQuery query;
  private final NavigableMap<TrailEvent.Place, Found> found = new TreeMap<>();
  private final Map<Long, Map<Octets, Long>> readers = new HashMap<>();
  private TrailEvent.@Nullable Place cutOff;
  private int passages;
  private boolean partial;

  private TrailSearch(TrailPages trail, QueueView queues, TrailQuery query) {
    this.trail = trail;
    this.queues = queues;
    this.query = query;
  }

  /** Answers a query, without what has arrived before {@code fromMs}. */
  public static Trail run(
      TrailPages trail, QueueView queues, TrailQuery query, long keyTag, long fromMs) {
    TrailSearch search = new TrailSearch(trail, queues, query);
    search.findArrivals(keyTag, fromMs);
    search.followMarks();
    return new Trail(
        search.found.values().stream().map(search::describe).toList(),
        search.cutOff,
        search.partial);
  }

  private void findArrivals(long keyTag, long fromMs) {
    for (int index = trail.pages.size() - 1; index >= 0; index--) {
      TrailPage page = trail.pages.get(index);
      // An event arrives after it is published, so older pages have only older events.
      if (page.lastMs < fromMs || (cutOff != null && page.lastMs < cutOff.timeMs())) {
        return;
      }
      int at = index;
      trail.visit(
          page,
          keyTag,
          (context, row) -> {
            if (context.vhostId == query.vhostId()
                && context.vhost.equals(query.vhost())
                && Row.timeMs(row.getLong(0)) >= fromMs) {
              add(context, row, at);
            }
          });
    }
  }

  private void add(TrailContext context, ByteBuf row, int page) {
    var place = new TrailEvent.Place(row.getLong(Row.PUBLISHED), row.getLong(Row.EVENT));
    if (place.timeMs() > query.untilMs() || (cutOff != null && place.compareTo(cutOff) <= 0)) {
      return;
    }
    Found event =
        found.computeIfAbsent(
            place,
            first ->
                new Found(
                    TrailStamp.readEvent(row.readerIndex(Row.EVENT), context.source),
                    new ArrayList<>()));
    Passage passage = new Passage(context, row.getLong(0), row.getLong(Row.MESSAGE_ID), page, null);
    add(event, passage);
    if (passage.isInStream() && !passage.isOver()) {
      readersOf(passage).keySet().forEach(name -> add(event, passage.to(name)));
    }
    while (found.size() > query.limit() || passages > MAX_PASSAGES) {
      Map.Entry<TrailEvent.Place, Found> oldest = found.pollFirstEntry();
      cutOff = oldest.getKey();
      passages -= oldest.getValue().passages.size();
    }
  }

  private void add(Found event, Passage passage) {
    if (event.passages.size() < MAX_PASSAGES) {
      event.passages.add(passage);
      passages++;
    } else {
      partial = true;
    }
  }

  private Map<Octets, Long> readersOf(Passage passage) {
    return readers.computeIfAbsent(passage.context.queueId, queues::readersOf);
  }

  private void followMarks() {
    Deque<Passage> later =
        found.values().stream()
            .flatMap(event -> event.passages.stream())
            .filter(this::mayHaveMarks)
            .sorted(Comparator.comparingInt(passage -> passage.page))
            .collect(Collectors.toCollection(ArrayDeque::new));
    LongObjectMap<List<Passage>> open = new LongObjectHashMap<>();
    for (int index = 0; index < trail.pages.size(); index++) {
      while (!later.isEmpty() && later.getFirst().page == index) {
        Passage next = later.removeFirst();
        long hash = Row.markHash(next.context.queueId, next.reader, next.messageId);
        open.computeIfAbsent(hash, first -> new ArrayList<>()).add(next);
      }
      if (!open.isEmpty()) {
        PageView view = trail.pages.get(index).view(trail.segments);
        BitSet buckets = new BitSet();
        open.entries().forEach(each -> buckets.set(view.bucketOf(false, each.key())));
        buckets.stream().forEach(bucket -> takeMarks(view.bucket(bucket), open));
      }
    }
  }

  private boolean mayHaveMarks(Passage passage) {
    return !passage.isOver()
        && passage.context.kind != TrailContext.Kind.NONE
        && queues.presenceOf(passage.context.queueId, passage.messageId)
            != QueueView.Presence.NEVER_DELIVERED;
  }

  private static void takeMarks(ByteBuf rows, LongObjectMap<List<Passage>> open) {
    for (int at = 0; at < rows.writerIndex(); at += Row.size(rows.getLong(at))) {
      long hash = rows.getLong(at + Row.HASH);
      List<Passage> concerned = Row.isArrival(rows.getLong(at)) ? null : open.get(hash);
      if (concerned != null) {
        for (Passage passage : concerned) {
          passage.take(
              rows.getLong(at),
              rows.getUnsignedShort(at + Row.FIRST),
              rows.getUnsignedShort(at + Row.LAST));
        }
        concerned.removeIf(Passage::isOver);
        if (concerned.isEmpty()) {
          open.remove(hash);
        }
      }
    }
  }

  private TrailEvent describe(Found event) {
    TrailStamp stamp = event.stamp;
    List<Passage> shown = event.passages.stream().filter(this::concernsItsReader).toList();
    Set<Long> readByName =
        shown.stream()
            .filter(passage -> passage.reader != null)
            .map(passage -> passage.context.queueId)
            .collect(Collectors.toSet());
    return new TrailEvent(
        new TrailEvent.Place(stamp.timeMs(), stamp.id()),
        stamp.source().user(),
        stamp.source().site(),
        stamp.source().exchange(),
        stamp.source().header(),
        stamp.routingKey(),
        stamp.messageId(),
        shown.stream()
            .filter(
                passage ->
                    passage.reader != null
                        || passage.hasMarks()
                        || !readByName.contains(passage.context.queueId))
            .flatMap(passage -> Stream.ofNullable(passage.describe(queues)))
            .toList(),
        List.of());
  }

  /** False for a named consumer that has begun beyond the record, or has passed over it. */
  private boolean concernsItsReader(Passage passage) {
    return passage.reader == null
        || passage.hasMarks()
        || readersOf(passage).getOrDefault(passage.reader, 0L) <= passage.messageId;
  }
}
