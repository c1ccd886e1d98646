package dev.warren.broker.port;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a consumer reads of a stream.
 *
 * @param value an offset, or a time in milliseconds
 * @param snapshotEnd for one that is resumed, where its snapshot ends
 * @param name under which its place is kept. That place overrules its start, unless it is resumed
 * @param user who attaches, and must own the name
 * @param filters the filter values that it wants, or none for all
 * @param unfiltered whether it also wants the records that have no filter value
 */
public record Reading(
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
    /** At an offset that it had reached under another leader. */
    RESUMED
  }

  public Reading from(Start other, long otherValue) {
    return new Reading(other, otherValue, snapshotEnd, name, user, filters, unfiltered);
  }

  public Reading resumed(long next, long endOfSnapshot) {
    return new Reading(Start.RESUMED, next, endOfSnapshot, name, user, filters, unfiltered);
  }
}
