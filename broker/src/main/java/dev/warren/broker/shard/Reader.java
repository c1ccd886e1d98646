package dev.warren.broker.shard;

import dev.warren.broker.message.Message;
import dev.warren.broker.port.Reading;
import dev.warren.broker.queue.Bookmark;
import dev.warren.broker.queue.StreamState;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Where one consumer stands in a stream. */
final class Reader {
  static final Octets FILTER_HEADER = Octets.of("x-stream-filter-value");
  private static final String MISSED_HEADER = "x-stream-missed";

  final Reading reading;
  final @Nullable Octets name;

  /** For one with a name: the offsets that it was given and has not settled. */
  final NavigableSet<Long> unsettled = new TreeSet<>();

  long next;
  long snapshotEnd;

  /** What it has passed over since it last let others have a turn. */
  long passedBytes;

  // For a link: what it adds to an offset, and the offset that needs no announcement.
  long base;
  long expected = -1;

  private final Set<String> filters;

  private Bookmark.Missed missed = Bookmark.Missed.NONE;

  /** By offset: the notices of missed records that are on unsettled deliveries. */
  private final Map<Long, Long> notices = new HashMap<>(0);

  Reader(Reading reading) {
    this.reading = reading;
    this.name = nameOf(reading);
    this.filters = Set.copyOf(reading.filters());
  }

  static @Nullable Octets nameOf(Reading reading) {
    return reading.name() == null ? null : Octets.of(reading.name());
  }

  void start(StreamState stream) {
    Bookmark kept = name == null ? null : stream.bookmarks().get(name);
    base = kept == null ? 0 : kept.base();
    missed = kept == null ? new Bookmark.Missed(0, 0, stream.retainedFrom()) : kept.missed();
    if (kept != null && reading.start() != Reading.Start.RESUMED) {
      next = kept.next();
      snapshotEnd = kept.snapshotEnd();
      return;
    }
    snapshotEnd =
        reading.start() == Reading.Start.SNAPSHOT ? stream.nextOffset() : reading.snapshotEnd();
    next =
        switch (reading.start()) {
          case OFFSET -> Math.max(0, Math.min(reading.value(), furthestStart(stream)));
          case TIME -> stream.seek(reading.value());
          case LAST -> stream.lastOffset();
          case NEXT -> stream.nextOffset();
          case SNAPSHOT -> 0;
          case RESUMED -> Math.max(reading.value(), kept == null ? 0 : kept.next());
        };
  }

  /** As in RabbitMQ, an offset yet to come is waited for. A name would keep such a mistake. */
  private long furthestStart(StreamState stream) {
    return name == null ? Long.MAX_VALUE : stream.nextOffset();
  }

  /** An unsettled record is never passed, in whatever order the others are acknowledged. */
  Bookmark bookmark() {
    long untold = missed.untold();
    for (long noticed : notices.values()) {
      untold += noticed;
    }
    return new Bookmark(
        unsettled.isEmpty() ? next : unsettled.first(),
        snapshotEnd,
        base,
        reading.user(),
        missed.withUntold(untold));
  }

  /** A named consumer's bookmark, with all that it has missed by now. It need not be attached. */
  static Bookmark currentBookmark(LiveQueue queue, Octets name) {
    StreamState stream = queue.state.stream();
    Reader attached = queue.stream().named.get(name);
    if (attached != null) {
      attached.countMissed(stream);
      return attached.bookmark();
    }
    Bookmark kept = Objects.requireNonNull(stream.bookmarks().get(name));
    return kept.with(stream.countMissed(kept.missed(), Math.max(kept.next(), kept.snapshotEnd())));
  }

  void countMissed(StreamState stream) {
    if (name != null) {
      missed = stream.countMissed(missed, Math.max(next, snapshotEnd));
    }
  }

  /** The record as this consumer gets it: with a notice, if it has missed any since the last. */
  Message withNotice(long offset, Message record) {
    if (missed.untold() > 0) {
      notices.merge(offset, missed.untold(), Long::sum);
      missed = missed.withUntold(0);
    }
    Long notice = notices.isEmpty() ? null : notices.get(offset);
    return notice == null ? record : record.withHeader(MISSED_HEADER, FieldValue.of(notice));
  }

  void settled(long offset) {
    unsettled.remove(offset);
    if (!notices.isEmpty()) {
      notices.remove(offset);
    }
  }

  /** For a record that it wants again and that has gone. Its notice passes to the next one. */
  void lost(long offset, boolean toRetention) {
    missed =
        missed
            .withUntold(missed.untold() + notices.getOrDefault(offset, 0L))
            .plus(toRetention ? 1 : 0, missed.countedBelow());
    settled(offset);
  }

  boolean wants(Message message) {
    if (filters.isEmpty()) {
      return true;
    }
    FieldValue header = message.properties().header(FILTER_HEADER);
    String value = header == null ? null : header.asText();
    return value == null ? reading.unfiltered() : filters.contains(value);
  }
}
