package dev.warren.cluster.raft;

import dev.warren.storage.Journal;
import io.netty.buffer.ByteBuf;
import java.util.List;

/**
 * The state machine to which a {@link Replica} applies its Raft log. All calls come on the
 * replica's loop.
 */
public interface ReplicatedState {
  /**
   * The commands of one entry, as a range of the buffer that begins at position {@code base} of the
   * journal.
   */
  record Commands(ByteBuf bytes, int start, int end, long base) {}

  /**
   * Restores the state from the journal's checkpoint. A replica reopens its journal when it stops
   * leading, and after it installs a snapshot.
   *
   * @param index the last entry that the checkpoint covers
   */
  void open(Journal journal, OpenReplica log, long index);

  /** Applies one group of commands, which ends with the entry of this index. */
  void apply(long index, List<Commands> group);

  /**
   * This node leads and has applied all earlier entries, so it may append commands to the journal.
   *
   * @param topologyIndex the newest topology that any earlier leader had seen
   */
  void elected(int term, long topologyIndex);

  /** Does the pending work, and returns the milliseconds until it must next be called. */
  long step();

  /** The journal is about to close. */
  void close();

  /**
   * Returns whether a leader applies its commands as it writes them. If not, followers hear of each
   * commit at once.
   */
  boolean runsAheadOfItsLog();

  /** Returns a topology index that covers all that this node can see. */
  long topologyIndex();

  boolean storesMessagesIn(long sequence);
}
