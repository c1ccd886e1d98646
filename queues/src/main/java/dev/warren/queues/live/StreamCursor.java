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

/** One consumer's position in a stream, with its filters and its count of missed records. */
public final class StreamCursor {
  static final Octets FILTER_HEADER = Octets.of("x-stream-filter-value");
  private static final String MISSED_HEADER = "x-stream-missed";

  final StreamReadSpec readSpec;
  public final @Nullable Octets name;

  /** The offsets that a named consumer was given and has not settled. */
  public final NavigableSet<Long> unsettled = new TreeSet<>();

  public long next;
  public long snapshotEnd;

  /** The bytes that it has skipped since it last let others have a turn. */
  public long passedBytes;

  // For a link: what is added to an offset to get its number, and the offset whose number the link
  // already expects.
  public long base;
  public long expected = -1;

  private final Set<String> filters;

  private ConsumerOffset.Missed missed = ConsumerOffset.Missed.NONE;

  /** Maps the offset of an unsettled delivery to the count of missed records in its header. */
  private final Map<Long, Long> notices = new HashMap<>(0);

  public StreamCursor(StreamReadSpec readSpec) {
    this.readSpec = readSpec;
    this.name = nameOf(readSpec);
    this.filters = Set.copyOf(readSpec.filters());
  }

  public static @Nullable Octets nameOf(StreamReadSpec readSpec) {
    return readSpec.name() == null ? null : Octets.of(readSpec.name());
  }

  public void start(StreamState stream) {
    ConsumerOffset kept = name == null ? null : stream.consumerOffsets().get(name);
    base = kept == null ? 0 : kept.base();
    missed = kept == null ? new ConsumerOffset.Missed(0, 0, stream.retainedFrom()) : kept.missed();
    if (kept != null && readSpec.start() != StreamReadSpec.Start.RESUMED) {
      next = kept.next();
      snapshotEnd = kept.snapshotEnd();
      return;
    }
    snapshotEnd =
        readSpec.start() == StreamReadSpec.Start.SNAPSHOT
            ? stream.nextOffset()
            : readSpec.snapshotEnd();
    next =
        switch (readSpec.start()) {
          case OFFSET -> Math.max(0, Math.min(readSpec.value(), furthestStart(stream)));
          case TIME -> stream.seek(readSpec.value());
          case LAST -> stream.lastOffset();
          case NEXT -> stream.nextOffset();
          case SNAPSHOT -> 0;
          case RESUMED -> Math.max(readSpec.value(), kept == null ? 0 : kept.next());
        };
  }

  /**
   * As in RabbitMQ, a consumer waits for a future offset. A named one does not, since its stored
   * offset would keep the mistake.
   */
  private long furthestStart(StreamState stream) {
    return name == null ? Long.MAX_VALUE : stream.nextOffset();
  }

  /**
   * Returns the offset to store. It never passes an unsettled record, whatever the order of the
   * acks.
   */
  public ConsumerOffset consumerOffset() {
    long unreported = missed.unreported();
    for (long noticed : notices.values()) {
      unreported += noticed;
    }
    return new ConsumerOffset(
        unsettled.isEmpty() ? next : unsettled.first(),
        snapshotEnd,
        base,
        readSpec.user(),
        missed.withUnreported(unreported));
  }

  /**
   * Returns a named consumer's offset, with all that it has missed by now. It need not be attached.
   */
  public static ConsumerOffset currentOffset(LiveQueue queue, Octets name) {
    StreamState stream = queue.state.stream();
    StreamCursor attached = queue.stream().named.get(name);
    if (attached != null) {
      attached.countMissed(stream);
      return attached.consumerOffset();
    }
    ConsumerOffset kept = Objects.requireNonNull(stream.consumerOffsets().get(name));
    return kept.with(stream.countMissed(kept.missed(), Math.max(kept.next(), kept.snapshotEnd())));
  }

  public void countMissed(StreamState stream) {
    if (name != null) {
      missed = stream.countMissed(missed, Math.max(next, snapshotEnd));
    }
  }

  /**
   * Adds the {@code x-stream-missed} header to a record, if the consumer has missed any since the
   * last.
   */
  public Message withNotice(long offset, Message record) {
    if (missed.unreported() > 0) {
      notices.merge(offset, missed.unreported(), Long::sum);
      missed = missed.withUnreported(0);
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

  /**
   * Notes that a record to be redelivered is gone. Its count of missed records passes to the next
   * one.
   */
  public void lost(long offset, boolean toRetention) {
    missed =
        missed
            .withUnreported(missed.unreported() + notices.getOrDefault(offset, 0L))
            .plus(toRetention ? 1 : 0, missed.countedBelow());
    settled(offset);
  }

  public boolean wants(Message message) {
    if (filters.isEmpty()) {
      return true;
    }
    FieldValue header = message.properties().header(FILTER_HEADER);
    String value = header == null ? null : header.asText();
    // As in RabbitMQ, an empty value counts as none.
    return (value != null && filters.contains(value))
        || (readSpec.unfiltered() && (value == null || value.isEmpty()));
  }
}
