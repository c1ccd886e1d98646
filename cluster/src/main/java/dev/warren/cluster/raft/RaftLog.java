package dev.warren.cluster.raft;

import dev.warren.codec.record.RecordCodec;
import dev.warren.storage.Journal;
import dev.warren.storage.JournalOptions;
import dev.warren.storage.Position;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A Raft log that is stored in the group's journal. Each entry is one record, and only its position
 * is kept on the heap. Writing an entry for an index replaces all entries from that index on, so
 * truncation writes nothing.
 */
final class RaftLog implements Journal.Trailers {
  /** How much applied log is kept for a lagging follower. One that lags more needs a snapshot. */
  private final long keptBytes;

  private static final int MAX_KEPT_ENTRIES = 100_000;

  /**
   * Where an entry lies.
   *
   * @param bytesUpTo the size of the log up to its end, counted from wherever the log began
   */
  record Entry(EntryTrailer trailer, long position, int length, long sequence, long bytesUpTo) {}

  /** Supplies the trailer of the leader's next entry. */
  interface TrailerSource {
    EntryTrailer describe(long index, int previousTerm, long sequence, boolean continues);
  }

  final Journal journal;
  final AppliedPosition checkpointed;
  private final List<Entry> entries = new ArrayList<>();
  private final ArrivedEntries arrivals = new ArrivedEntries();

  /** The entry before the first that is kept. */
  private EntryId base;

  /** No entry up to this one is needed any more. The next checkpoint forgets them. */
  private long neededAbove;

  private long knownCommitted;
  private @Nullable TrailerSource trailerSource;

  RaftLog(Path directory, JournalOptions options) throws IOException {
    journal = Journal.open(directory, options);
    journal.addTrailers(this);
    keptBytes = 2L * options.segmentBytes();
    ByteBuf state = journal.checkpointedState();
    checkpointed = AppliedPosition.atEndOf(state);
    // The state machine restores its own part, and must find nothing if it has written none yet.
    state.writerIndex(
        state.readerIndex() + AppliedPosition.stateMachinePart(state).readableBytes());
    base = checkpointed.applied();
    knownCommitted = base.index();
    journal.readEntries(
        checkpointed.logStart(),
        (bytes, start, end, segment, sequence) -> {
          EntryTrailer trailer = EntryTrailer.atEndOf(bytes, end);
          if (entries.isEmpty() && trailer.index() <= base.index()) {
            base = trailer.previous();
          }
          add(trailer, segment + start, end - start, sequence);
          knownCommitted = Math.max(knownCommitted, trailer.committed());
        });
    neededAbove = base.index();
    keep(base.index(), 0);
  }

  private void add(EntryTrailer trailer, long position, int length, long sequence) {
    if (!has(trailer.previous())) {
      throw new IllegalStateException(
          "entry " + trailer.id() + " does not follow from a log that ends with " + last());
    }
    entries.subList((int) (trailer.index() - 1 - base.index()), entries.size()).clear();
    long before = entries.isEmpty() ? 0 : entries.get(entries.size() - 1).bytesUpTo;
    entries.add(new Entry(trailer, position, length, sequence, before + length));
  }

  /** Returns the highest commit index that its entries recorded when it was opened. */
  long knownCommitted() {
    return knownCommitted;
  }

  long baseIndex() {
    return base.index();
  }

  long lastIndex() {
    return base.index() + entries.size();
  }

  EntryId last() {
    return idAt(lastIndex());
  }

  Entry get(long index) {
    return entries.get(Math.toIntExact(index - base.index() - 1));
  }

  EntryId idAt(long index) {
    return index == base.index() ? base : get(index).trailer.id();
  }

  boolean has(EntryId id) {
    return id.index() >= base.index() && id.index() <= lastIndex() && idAt(id.index()).equals(id);
  }

  long bytesAfter(long index) {
    return index == lastIndex()
        ? 0
        : get(lastIndex()).bytesUpTo - get(index + 1).bytesUpTo + get(index + 1).length;
  }

  /**
   * Returns a view of an entry in the journal, which is valid until the next checkpoint. It is
   * verified unless it has yet to be synced, and so is still in memory.
   */
  ByteBuf read(long index) {
    Entry entry = get(index);
    ByteBuf segment =
        entry.sequence > journal.synced()
            ? journal.segments().bytes(entry.position)
            : journal.verifiedEntry(entry.position);
    return segment.slice(Position.offset(entry.position), entry.length);
  }

  /** Returns the commands of an entry, which are valid until {@link #keep} is called. */
  ReplicatedState.Commands commandsOf(Entry entry) {
    int length = entry.length - EntryTrailer.BYTES;
    ByteBuf received = arrivals.get(entry.position);
    if (received != null) {
      return new ReplicatedState.Commands(received, 0, length, entry.position);
    }
    int start = Position.offset(entry.position);
    return new ReplicatedState.Commands(
        journal.segments().bytes(entry.position), start, start + length, entry.position - start);
  }

  static GroupMembers.Change changeIn(ByteBuf entry) {
    return RecordCodec.read(entry.duplicate(), GroupMembers.Change.class);
  }

  /** Writes a complete entry, which already has its trailer. */
  void append(ByteBuf entry) {
    long position = journal.appendEntry(entry);
    add(EntryTrailer.of(entry), position, entry.readableBytes(), journal.appendSequence() - 1);
    arrivals.add(position, entry);
  }

  /**
   * Writes an entry without commands: a membership change, or an empty one if {@code change} is
   * null.
   */
  void appendOwn(EntryId id, long committed, GroupMembers.@Nullable Change change) {
    ByteBuf entry = Unpooled.buffer();
    if (change != null) {
      RecordCodec.write(entry, change);
    }
    EntryTrailer.Kind kind = change == null ? EntryTrailer.Kind.EMPTY : EntryTrailer.Kind.MEMBERS;
    append(
        new EntryTrailer(
                id.index(),
                id.term(),
                idAt(id.index() - 1).term(),
                committed,
                0,
                kind,
                false,
                false)
            .write(entry));
  }

  /**
   * From now on, each record of commands in the journal becomes an entry with a trailer from this
   * source.
   */
  void writeAs(TrailerSource source) {
    trailerSource = source;
  }

  @Override
  public void endEntry(ByteBuf record, long payload, int bytes, long sequence, boolean continues) {
    EntryTrailer trailer =
        Objects.requireNonNull(trailerSource)
            .describe(lastIndex() + 1, last().term(), sequence, continues);
    trailer.write(record);
    add(trailer, payload, bytes + EntryTrailer.BYTES, sequence);
  }

  /**
   * Puts the last entry's id in each sync mark, so that the log's end is known even if those
   * entries are damaged.
   */
  @Override
  public void endMark(ByteBuf record) {
    last().write(record);
  }

  /**
   * Lets the journal reclaim the applied entries that every member has or that lie too far back.
   *
   * @param minMatchIndex the index up to which every member has the log
   */
  void keep(long applied, long minMatchIndex) {
    neededAbove =
        Math.max(
            neededAbove,
            Math.min(applied, Math.max(minMatchIndex, lastIndex() - MAX_KEPT_ENTRIES)));
    while (neededAbove < applied && bytesAfter(neededAbove) > keptBytes) {
      neededAbove++;
    }
    journal.segments().keepFrom(firstNeededSegment());
    arrivals.releaseBefore(applied < lastIndex() ? get(applied + 1).position : Long.MAX_VALUE);
  }

  /** Syncs the journal, records that, and closes it. */
  void close() throws IOException {
    arrivals.releaseBefore(Long.MAX_VALUE);
    journal.syncNow();
    journal.quiesce();
    journal.syncNow();
    journal.close();
  }

  /** Releases the applied entries up to this segment, even if a follower lacks them. */
  void giveUp(int segment, long applied) {
    while (neededAbove < applied && firstNeededSegment() <= segment) {
      neededAbove++;
    }
    keep(applied, 0);
  }

  int firstNeededSegment() {
    return neededAbove == lastIndex()
        ? Integer.MAX_VALUE
        : Position.segment(get(neededAbove + 1).position);
  }

  boolean hasMuchToForget() {
    return neededAbove - base.index() > MAX_KEPT_ENTRIES / 2;
  }

  /** Forgets what is no longer needed, for a checkpoint, and returns where the rest begins. */
  long forget() {
    EntryId newBase = idAt(neededAbove);
    entries.subList(0, (int) (neededAbove - base.index())).clear();
    base = newBase;
    return entries.isEmpty() ? journal.end() : entries.get(0).position;
  }
}
