package dev.warren.queues.journal;

import io.netty.buffer.ByteBuf;

/**
 * Makes a shard's commands durable, by a local sync on a single node and through Raft in a cluster.
 */
public interface CommitLog {
  /**
   * Called after each step. Ends the journal's group of commands and starts its commit, or returns
   * false and leaves it open for later steps to add to.
   *
   * @param awaited whether someone waits for it
   */
  boolean submit(boolean awaited);

  /** The journal sequence up to which commands can no longer be lost. */
  long committed();

  /** Whether every later leader is sure to have the message at this position of the journal. */
  boolean survivesFailover(long position);

  /** Whether it is certain that no other node has taken over. If not, a later step will know. */
  boolean holdsLease();

  /** Whether another node can take over, so that nobody may see what is not committed. */
  boolean isReplicated();

  /** Whether so much awaits its commit that the leader should take no more requests. */
  boolean isCongested();

  /** Makes the journal's present state a checkpoint, once it is committed. */
  void checkpoint(ByteBuf state);

  /** Asks the log to give up this segment and all before it, and returns whether it has. */
  boolean release(int segment);

  /** Whether it needs a checkpoint to bound its own memory. */
  boolean wantsCheckpoint();
}
