package dev.warren.broker.shard;

import dev.warren.broker.message.Message;
import dev.warren.broker.port.Reading;
import dev.warren.broker.queue.Bookmark;
import dev.warren.broker.queue.StreamState;
import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Where one consumer stands in a stream. */
final class Reader {
  static final Octets FILTER_HEADER = Octets.of("x-stream-filter-value");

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
    return new Bookmark(unsettled.isEmpty() ? next : unsettled.first(), snapshotEnd, base);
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
