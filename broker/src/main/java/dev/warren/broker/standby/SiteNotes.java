package dev.warren.broker.standby;

import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Parameter;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * The numbers by which a standby notices that its primary has been set back to older data. They are
 * hidden parameters, which are the site's own and are not copied.
 */
record SiteNotes(Site site) {
  static final String COMPONENT = "standby";

  /** Rises whenever a primary describes a changed topology. A standby has the last that it saw. */
  static final String MARK = "mark";

  /** The last term in which a standby has had everything. */
  static final String WHOLE_TERM = "whole-term";

  /** The term whose primary a standby refuses to follow. */
  static final String REFUSED_TERM = "refused-term";

  /** A mark has its term above these bits, so that no former primary's is ever ahead. */
  private static final int MARK_BITS = 40;

  private static Parameter note(String name, long value) {
    return new Parameter(Parameter.GLOBAL, COMPONENT, name, Long.toString(value));
  }

  long get(String name) {
    Parameter note = site.topology().parameter(Parameter.GLOBAL, COMPONENT, name);
    return note == null ? 0 : Long.parseLong(note.json());
  }

  /** Returns what makes a note this high, which is nothing if it is already. */
  List<Change> raise(String name, long value) {
    return get(name) >= value ? List.of() : List.of(new Change.PutParameter(note(name, value)));
  }

  long markIn(long term) {
    return Math.max(get(MARK), term << MARK_BITS);
  }

  /** If another node raises the mark first, that will do as well. */
  CompletableFuture<Void> advanceMark(long term) {
    long former = get(MARK);
    Parameter next = note(MARK, Math.max(former, term << MARK_BITS) + 1);
    return site.commit(
        List.of(new Change.ReplaceParameter(next, former == 0 ? "" : Long.toString(former))));
  }

  /** Commits a change that does nothing, after which this node has all earlier ones. */
  CompletableFuture<Void> catchUp() {
    return site.commit(List.of(new Change.RemoveParameter(Parameter.GLOBAL, COMPONENT, "")));
  }
}
