package dev.warren.queues.live;

import dev.warren.codec.FieldValue;
import dev.warren.codec.Octets;
import dev.warren.queues.message.Message;
import dev.warren.queues.request.StreamReadSpec;
import dev.warren.queues.state.ConsumerOffset;
import dev.warren.queues.state.StreamState;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Where one consumer stands in a stream. */
public final class StreamCursor {
  static final Octets FILTER_HEADER = Octets.of("x-stream-filter-value");
  private static final String MISSED_HEADER = "x-stream-missed";

  final StreamReadSpec reading;
  public final @Nullable Octets name;

  /** For one with a name: the offsets that it was given and has not settled. */
  public final NavigableSet<Long> unsettled = new TreeSet<>();

  public long next;
  public long snapshotEnd;

  /** What it has passed over since it last let others have a turn. */
  public long passedBytes;

  // For a link: what it adds to an offset, and the offset that needs no announcement.
  public long base;
  public long expected = -1;

  private final Set<String> filters;

  private ConsumerOffset.Missed missed = ConsumerOffset.Missed.NONE;

  /** By offset: the notices of missed records that are on unsettled deliveries. */
  private final Map<Long, Long> notices = new HashMap<>(0);

  public StreamCursor(StreamReadSpec reading) {
    this.reading = reading;
    this.name = nameOf(reading);
    this.filters = Set.copyOf(reading.filters());
  }

  public static @Nullable Octets nameOf(StreamReadSpec reading) {
    return reading.name() == null ? null : Octets.of(reading.name());
  }

  public void start(StreamState stream) {
    ConsumerOffset kept = name == null ? null : stream.bookmarks().get(name);
    base = kept == null ? 0 : kept.base();
    missed = kept == null ? new ConsumerOffset.Missed(0, 0, stream.retainedFrom()) : kept.missed();
    if (kept != null && reading.start() != StreamReadSpec.Start.RESUMED) {
      next = kept.next();
      snapshotEnd = kept.snapshotEnd();
      return;
    }
    snapshotEnd =
        reading.start() == StreamReadSpec.Start.SNAPSHOT
            ? stream.nextOffset()
            : reading.snapshotEnd();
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
  public ConsumerOffset bookmark() {
    long untold = missed.untold();
    for (long noticed : notices.values()) {
      untold += noticed;
    }
    return new ConsumerOffset(
        unsettled.isEmpty() ? next : unsettled.first(),
        snapshotEnd,
        base,
        reading.user(),
        missed.withUntold(untold));
  }

  /** A named consumer's bookmark, with all that it has missed by now. It need not be attached. */
  public static ConsumerOffset currentBookmark(LiveQueue queue, Octets name) {
    StreamState stream = queue.state.stream();
    StreamCursor attached = queue.stream().named.get(name);
    if (attached != null) {
      attached.countMissed(stream);
      return attached.bookmark();
    }
    ConsumerOffset kept = Objects.requireNonNull(stream.bookmarks().get(name));
    return kept.with(stream.countMissed(kept.missed(), Math.max(kept.next(), kept.snapshotEnd())));
  }

  public void countMissed(StreamState stream) {
    if (name != null) {
      missed = stream.countMissed(missed, Math.max(next, snapshotEnd));
    }
  }

  /** The record as this consumer gets it: with a notice, if it has missed any since the last. */
  public Message withNotice(long offset, Message record) {
    if (missed.untold() > 0) {
      notices.merge(offset, missed.untold(), Long::sum);
      missed = missed.withUntold(0);
    }
    Long notice = notices.isEmpty() ? null : notices.get(offset);
    return notice == null ? record : record.withHeader(MISSED_HEADER, FieldValue.of(notice));
  }

  public void settled(long offset) {
    unsettled.remove(offset);
    if (!notices.isEmpty()) {
      notices.remove(offset);
    }
  }

  /** For a record that it wants again and that has gone. Its notice passes to the next one. */
  public void lost(long offset, boolean toRetention) {
    missed =
        missed
            .withUntold(missed.untold() + notices.getOrDefault(offset, 0L))
            .plus(toRetention ? 1 : 0, missed.countedBelow());
    settled(offset);
  }

  public boolean wants(Message message) {
    if (filters.isEmpty()) {
      return true;
    }
    FieldValue header = message.properties().header(FILTER_HEADER);
    String value = header == null ? null : header.asText();
    return value == null ? reading.unfiltered() : filters.contains(value);
  }
}
