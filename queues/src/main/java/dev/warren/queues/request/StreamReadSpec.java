package dev.warren.queues.request;

import dev.warren.codec.Octets;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a consumer starts in a stream, and which records it wants.
 *
 * @param value an offset, or a time in milliseconds
 * @param snapshotEnd for one that is resumed, where its snapshot ends
 * @param name under which its offset is stored. That offset overrules its start, unless it is
 *     resumed
 * @param user who attaches, and must own the name
 * @param filters the filter values that it wants, or none for all
 * @param unfiltered whether it also wants the records that have no filter value
 */
public record StreamReadSpec(
    Start start,
    long value,
    long snapshotEnd,
    @Nullable String name,
    String user,
    List<String> filters,
    boolean unfiltered) {
  public enum Start {
    OFFSET,
    TIME,
    LAST,
    NEXT,
    SNAPSHOT,
    /** At the offset that it had reached before a failover or a move. */
    RESUMED
  }

  public StreamReadSpec from(Start other, long otherValue) {
    return new StreamReadSpec(other, otherValue, snapshotEnd, name, user, filters, unfiltered);
  }

  public StreamReadSpec resumed(long next, long endOfSnapshot) {
    return new StreamReadSpec(Start.RESUMED, next, endOfSnapshot, name, user, filters, unfiltered);
  }

  public static boolean isConsumerName(String name) {
    return !name.isEmpty() && Octets.fitsShortString(name);
  }
}
