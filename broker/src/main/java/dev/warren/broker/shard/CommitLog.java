package dev.warren.broker.shard;

/** Makes a shard's commands durable. This is where a single node and a cluster differ. */
public interface CommitLog {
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
}
