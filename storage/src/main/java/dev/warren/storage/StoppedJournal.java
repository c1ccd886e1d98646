package dev.warren.storage;

import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.util.List;

/** What can be read of a stopped journal, for a check or a salvage. */
public interface StoppedJournal {
  /**
   * Returns the checkpointed state, which is empty if there is none yet or the checkpoint is lost.
   */
  ByteBuf state();

  /**
   * Whether a checkpoint could be read. If not, {@link #replay} begins at the oldest segment left.
   */
  boolean hasCheckpoint();

  void replay(Inspection.Visitor visitor) throws IOException;

  /** Returns the damage found so far. */
  List<Damage> damage();
}
