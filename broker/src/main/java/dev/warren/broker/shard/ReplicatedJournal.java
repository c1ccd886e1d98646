package dev.warren.broker.shard;

import dev.warren.broker.counting.Latency;
import dev.warren.storage.Journal;
import dev.warren.storage.JournalOptions;
import dev.warren.storage.Snapshots;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A journal kept in step with a group's log. Each record of commands that a leader writes becomes
 * an entry, or several if it is large: {@code leader's term, number, topology index, what it ends,
 * commands}. An entry counts only if it was logged in its leader's term and directly follows that
 * leader's last, so what a deposed leader still had under way cannot slip in.
 */
final class ReplicatedJournal implements CommitLog {
  private static final int HEADER_BYTES = 25;

  // What an entry ends.
  private static final byte GROUP = 0;
  private static final byte RECORD = 1;
  private static final byte NOTHING = 2;

  private static final long CONGESTED_BYTES = 16 << 20;

  // Traffic counts as heavy from an entry of this size, until this many smaller ones have followed.
  private static final int HEAVY_ENTRY_BYTES = 32 << 10;
  private static final int HEAVY_FOR_ENTRIES = 8;

  private static final long NOT_LEADING = -1;
  private static final long NOTHING_TO_FORGET = Long.MIN_VALUE;

  private record Proposed(long sequence, int bytes, long atNanos, long erasures) {}

  /** A checkpoint that waits for this many entries of the leader's term to be committed. */
  private record PendingCheckpoint(long entries, ByteBuf state, Runnable write) {}

  final Journal journal;

  private final ReplicaLog log;
  private final Latency commits;
  private final List<ByteBuf> partialGroup = new ArrayList<>();
  private final List<ByteBuf> partialRecord = new ArrayList<>();
  private final Deque<Proposed> proposed = new ArrayDeque<>();

  /** At the end of the last whole group. */
  private LogPlace place;

  private long lastTerm;
  private long lastIndex;
  private long nextNumber;
  private long topologyIndex;

  private long leadingTerm = NOT_LEADING;
  private long proposedEntries;
  private long proposedBytes;
  private long heavyUntilEntry;
  private long committedSequence;
  private @Nullable PendingCheckpoint pendingCheckpoint;
  private @Nullable LogPlace beingCheckpointed;
  private long checkpointedIndex;
  private LongSupplier erasures = () -> 0;
  private long committedErasures;
  private long forgetting = NOTHING_TO_FORGET;

  /** Opens the journal as of its checkpoint. What came later may never have been committed. */
  ReplicatedJournal(Path directory, JournalOptions options, ReplicaLog log, Latency commits)
      throws IOException {
    this.commits = commits;
    this.log = log;
    this.journal = Journal.openAtCheckpoint(directory, options);
    this.place = LogPlace.atEndOf(Snapshots.state(directory));
    this.lastTerm = place.term();
    this.lastIndex = place.index();
    this.checkpointedIndex = place.index();
    this.nextNumber = place.nextNumber();
    this.topologyIndex = place.topologyIndex();
  }

  /** Says how to count the erasures in the state that was recovered from this journal. */
  void countErasures(LongSupplier count) {
    erasures = count;
    committedErasures = count.getAsLong();
  }

  long lastIndex() {
    return lastIndex;
  }

  long lastTerm() {
    return lastTerm;
  }

  long topologyIndex() {
    return topologyIndex;
  }

  void lead(long term) {
    leadingTerm = term;
    journal.endGroup();
    journal.tap(this::propose);
  }

  private void propose(ByteBuf commands, long sequence, boolean continues) {
    while (commands.isReadable()) {
      int length = Math.min(ReplicaLog.PART_BYTES, commands.readableBytes());
      byte ends = length < commands.readableBytes() ? NOTHING : continues ? RECORD : GROUP;
      byte[] entry = new byte[HEADER_BYTES + length];
      ByteBuf out = Unpooled.wrappedBuffer(entry).clear().writeLong(leadingTerm);
      out.writeLong(proposedEntries++).writeLong(log.topologyIndex());
      out.writeByte(ends).writeBytes(commands, length);
      proposed.add(new Proposed(sequence, entry.length, System.nanoTime(), erasures.getAsLong()));
      proposedBytes += entry.length;
      if (entry.length >= HEAVY_ENTRY_BYTES) {
        heavyUntilEntry = proposedEntries + HEAVY_FOR_ENTRIES;
      }
      log.propose(leadingTerm, entry);
    }
  }

  /** Takes the next committed entry. A follower gives each whole group to the shard. */
  void accept(long term, long index, @Nullable ByteBuf entry, Shard shard) {
    if (index <= lastIndex) {
      return;
    }
    if (term != lastTerm) {
      partialGroup.clear();
      partialRecord.clear();
      nextNumber = 0;
    }
    lastTerm = term;
    lastIndex = index;
    boolean midGroup = nextNumber != place.nextNumber() && term == place.term();
    long erased = committedErasures;
    if (entry != null && entry.readLong() == term && entry.readLong() == nextNumber) {
      nextNumber++;
      topologyIndex = Math.max(topologyIndex, entry.readLong());
      byte ends = entry.readByte();
      midGroup = ends != GROUP;
      if (leadingTerm == term) {
        Proposed own = proposed.removeFirst();
        proposedBytes -= own.bytes;
        commits.record(System.nanoTime() - own.atNanos);
        committedSequence = midGroup ? committedSequence : own.sequence;
        erased = own.erasures;
      } else {
        follow(entry, ends, shard);
        erased = erasures.getAsLong();
      }
    }
    if (!midGroup) {
      place =
          new LogPlace(
              term,
              index,
              nextNumber,
              topologyIndex,
              erased > committedErasures ? index : place.erasedAt());
      // Of erasures that come together, the last one fills the file for all.
      if (erased > committedErasures && leadingTerm == term && erased == erasures.getAsLong()) {
        fillLogFile();
      }
      committedErasures = erased;
      writeCheckpointIfCommitted();
    }
  }

  /** A log has no other way to begin a new file. Entries of term zero count for nothing. */
  private void fillLogFile() {
    byte[] filler = new byte[ReplicaLog.PART_BYTES];
    for (int bytes = 0; bytes <= ReplicaLog.FILE_BYTES; bytes += filler.length) {
      log.propose(leadingTerm, filler);
    }
  }

  @Override
  public boolean forgetErased(long number) {
    if (committedErasures < number) {
      return false;
    } else if (forgetting == NOTHING_TO_FORGET) {
      forgetting = place.erasedAt();
    }
    forgetting = log.forget(forgetting) ? NOTHING_TO_FORGET : forgetting;
    return forgetting == NOTHING_TO_FORGET;
  }

  @Override
  public boolean wantsCheckpoint() {
    return forgetting != NOTHING_TO_FORGET && place.index() > checkpointedIndex;
  }

  private void follow(ByteBuf commands, byte ends, Shard shard) {
    partialRecord.add(commands);
    if (ends != NOTHING) {
      partialGroup.add(Unpooled.wrappedBuffer(partialRecord.toArray(ByteBuf[]::new)));
      partialRecord.clear();
    }
    if (ends == GROUP) {
      shard.follow(partialGroup);
      partialGroup.clear();
    }
  }

  @Override
  public void checkpoint(ByteBuf state) {
    Runnable write = journal.prepareCheckpoint(state);
    long entries = leadingTerm == NOT_LEADING ? place.nextNumber() : proposedEntries;
    pendingCheckpoint = new PendingCheckpoint(entries, state, write);
    writeCheckpointIfCommitted();
  }

  private void writeCheckpointIfCommitted() {
    if (pendingCheckpoint != null && pendingCheckpoint.entries == place.nextNumber()) {
      reportCheckpoint(true);
      place.appendTo(pendingCheckpoint.state);
      beingCheckpointed = place;
      checkpointedIndex = place.index();
      pendingCheckpoint.write.run();
      pendingCheckpoint = null;
    }
  }

  /** Tells the log of a checkpoint that has become durable. */
  void reportCheckpoint(boolean known) {
    if (beingCheckpointed != null && (known || !journal.isCheckpointing())) {
      log.checkpointed(beingCheckpointed.term(), beingCheckpointed.index());
      beingCheckpointed = null;
    }
  }

  @Override
  public void submit(boolean awaited) {
    // Each record was proposed as it was written.
  }

  @Override
  public long committed() {
    return committedSequence;
  }

  @Override
  public boolean isReplicated() {
    return true;
  }

  @Override
  public boolean isCongested() {
    return proposedBytes > CONGESTED_BYTES;
  }

  /** Each entry costs every replica much, whatever its size. */
  @Override
  public boolean isGathering() {
    return !proposed.isEmpty() && proposedEntries < heavyUntilEntry;
  }
}
