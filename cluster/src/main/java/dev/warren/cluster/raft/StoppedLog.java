package dev.warren.cluster.raft;

import dev.warren.storage.Damage;
import dev.warren.storage.Inspection;
import dev.warren.storage.StoppedJournal;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Reads a stopped replica's journal as its state machine would, for a salvage. It goes on past
 * damage, and takes every entry as committed, since nobody is left to ask.
 */
public record StoppedLog(Inspection journal) implements StoppedJournal {
  private static final long MAX_GAP_BYTES = 1L << 32;

  private record Entry(EntryTrailer trailer, ReplicatedState.Commands commands) {}

  @Override
  public ByteBuf state() {
    return hasCheckpoint() ? AppliedPosition.stateMachinePart(journal.state()) : journal.state();
  }

  @Override
  public boolean hasCheckpoint() {
    return journal.state().isReadable();
  }

  @Override
  public List<Damage> damage() {
    return journal.damage();
  }

  @Override
  public void replay(Inspection.Visitor visitor) throws IOException {
    AppliedPosition checkpointed =
        hasCheckpoint()
            ? AppliedPosition.atEndOf(journal.state())
            : AppliedPosition.initial(List.of());
    EntryId last = checkpointed.applied();
    List<Entry> group = new ArrayList<>();
    for (Entry entry : entriesFrom(checkpointed.logStart()).tailMap(last.index(), false).values()) {
      if (!entry.trailer.previous().equals(last)) {
        pass(group, visitor);
        visitor.gap(MAX_GAP_BYTES);
      } else if (entry.trailer.term() != last.term()) {
        // A deposed leader has left its group of commands unfinished.
        group.clear();
      }
      last = entry.trailer.id();
      if (entry.trailer.kind() == EntryTrailer.Kind.COMMANDS) {
        group.add(entry);
        if (!entry.trailer.continues()) {
          pass(group, visitor);
        }
      }
    }
  }

  /** As in {@link RaftLog}, an entry replaces all from its index on. */
  private NavigableMap<Long, Entry> entriesFrom(long position) throws IOException {
    journal.findDamage();
    NavigableMap<Long, Entry> entries = new TreeMap<>();
    journal.readEntries(
        position,
        (bytes, start, end, base) -> {
          EntryTrailer trailer = EntryTrailer.atEndOf(bytes, end);
          entries.tailMap(trailer.index(), true).clear();
          entries.put(
              trailer.index(),
              new Entry(
                  trailer,
                  new ReplicatedState.Commands(bytes, start, end - EntryTrailer.BYTES, base)));
        });
    return entries;
  }

  private static void pass(List<Entry> group, Inspection.Visitor visitor) {
    for (Entry entry : group) {
      ReplicatedState.Commands commands = entry.commands;
      visitor.commands(commands.bytes(), commands.start(), commands.end(), commands.base());
    }
    group.clear();
  }
}
