package dev.warren.cluster.raft;

import java.util.ArrayList;
import java.util.List;

/**
 * Applies a Raft log's committed entries to the state machine. Commands that span several entries
 * are applied together, once the last of them is committed.
 */
final class Applier {
  private final RaftLog log;
  private final ReplicatedState machine;

  /** The entries of an unfinished group of commands. A deposed leader may never finish it. */
  private final List<RaftLog.Entry> group = new ArrayList<>();

  private AppliedPosition progress;
  private GroupMembers members;
  private long seen;

  /** The term in which this node led and applied commands as it wrote them, or zero. */
  int appliedAheadIn;

  // Where the last group of commands ends in the journal.
  long sequence;
  long position;

  Applier(RaftLog log, ReplicatedState machine) {
    this.log = log;
    this.machine = machine;
    progress = log.checkpointed;
    members = progress.members();
    seen = progress.applied().index();
  }

  /** Returns the position at the end of the last whole group of commands. */
  AppliedPosition progress() {
    return progress;
  }

  long index() {
    return progress.applied().index();
  }

  /** Returns the last entry taken, which may be in the middle of a group of commands. */
  long seen() {
    return seen;
  }

  /** Takes the next entry, and returns whether {@link #progress} has advanced. */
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
        machine.apply(seen, group.stream().map(log::commandsOf).toList());
      }
      sequence = entry.sequence();
      position = entry.position() + entry.length();
    }
    if (trailer.kind() != EntryTrailer.Kind.COMMANDS && !group.isEmpty()) {
      // A log that was converted from format version 1 can change its members within a group.
      return false;
    }
    group.clear();
    progress =
        new AppliedPosition(
            trailer.id(), Math.max(progress.topologyIndex(), trailer.topologyIndex()), members, 0);
    return true;
  }
}
