package dev.warren.broker.shard;

import io.netty.buffer.ByteBuf;

/** Makes a shard's commands durable. This is where a single node and a cluster differ. */
interface CommitLog {
  /**
   * Called after each group of commands has ended in the journal.
   *
   * @param awaited whether someone waits for it
   */
  void submit(boolean awaited);

  /** The journal sequence up to which commands can no longer be lost. */
  long committed();

  /** Whether another node can take over, so that nobody may see what is not committed. */
  boolean isReplicated();

  /** Whether so much awaits its commit that nothing more should be decided. */
  boolean isCongested();

  /** Whether what arrives should wait for the commit under way, and then go as one group. */
  boolean isGathering();

  /** Makes the journal's present state a checkpoint, once it is committed. */
  void checkpoint(ByteBuf state);

  /** Returns whether it has nothing left from before this erasure, and else works towards that. */
  boolean forgetErased(long number);

  /** Whether only a new checkpoint lets it forget more. */
  boolean wantsCheckpoint();
}
