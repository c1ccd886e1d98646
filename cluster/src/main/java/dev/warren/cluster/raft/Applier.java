package dev.warren.cluster.raft;

import dev.warren.storage.Position;
import java.util.ArrayList;
import java.util.List;

/** Hands a log's committed entries to its state machine, one whole group of commands at a time. */
final class Applier {
  private final RaftLog log;
  private final ReplicatedState machine;

  /** The entries of a group that has not ended yet. A leader that is replaced may never end it. */
  private final List<RaftLog.Entry> group = new ArrayList<>();

  private AppliedPosition place;
  private GroupMembers members;
  private long seen;

  /** The term whose commands the state machine has applied as it wrote them, or zero. */
  int appliedAheadIn;

  // Where the last group of commands ends in the journal.
  long sequence;
  long position;

  Applier(RaftLog log, ReplicatedState machine) {
    this.log = log;
    this.machine = machine;
    place = log.checkpointed;
    members = place.members();
    seen = place.applied().index();
  }

  /** At the end of the last whole group. */
  AppliedPosition place() {
    return place;
  }

  long index() {
    return place.applied().index();
  }

  /** The last entry that it was given, which may be within a group. */
  long seen() {
    return seen;
  }

  /** Takes the next entry, and returns whether that has moved its place. */
  boolean takeNext() {
    RaftLog.Entry entry = log.get(++seen);
    EntryTrailer trailer = entry.trailer();
    if (!group.isEmpty() && group.get(0).trailer().term() != trailer.term()) {
      group.clear();
    }
    if (trailer.kind() == EntryTrailer.Kind.MEMBERS) {
      GroupMembers.Change change = RaftLog.changeIn(log.read(seen));
      members = new GroupMembers(seen, change.all(), change.voters());
    } else if (trailer.kind() == EntryTrailer.Kind.COMMANDS) {
      group.add(entry);
      if (trailer.continues()) {
        return false;
      } else if (trailer.term() != appliedAheadIn) {
        machine.apply(seen, group.stream().map(this::commandsOf).toList());
      }
      sequence = entry.sequence();
      position = entry.position() + entry.length();
    }
    if (trailer.kind() != EntryTrailer.Kind.COMMANDS && !group.isEmpty()) {
      // A log that was converted from format version 1 can change its members within a group.
      return false;
    }
    group.clear();
    place =
        new AppliedPosition(
            trailer.id(), Math.max(place.topologyIndex(), trailer.topologyIndex()), members, 0);
    return true;
  }

  private ReplicatedState.Commands commandsOf(RaftLog.Entry entry) {
    int start = Position.offset(entry.position());
    return new ReplicatedState.Commands(
        log.journal.segments().bytes(entry.position()),
        start,
        start + entry.length() - EntryTrailer.BYTES,
        entry.position() - start);
  }
}
