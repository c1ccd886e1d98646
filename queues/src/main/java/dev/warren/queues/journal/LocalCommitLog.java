package dev.warren.queues.journal;

import dev.warren.storage.Journal;
import io.netty.buffer.ByteBuf;

/**
 * The commit log of a shard that is not replicated: a command is committed once the journal has
 * synced it.
 */
public record LocalCommitLog(Journal journal) implements CommitLog {
  @Override
  public boolean submit(boolean awaited) {
    journal.endGroup();
    if (awaited) {
      journal.syncSoon();
    }
    return true;
  }

  @Override
  public long committed() {
    return journal.synced();
  }

  @Override
  public boolean isReplicated() {
    return false;
  }

  @Override
  public boolean isCongested() {
    return false;
  }

  @Override
  public boolean survivesFailover(long position) {
    return true;
  }

  @Override
  public boolean holdsLease() {
    return true;
  }

  @Override
  public void checkpoint(ByteBuf state) {
    journal.checkpointSoon(state);
  }

  @Override
  public boolean release(int segment) {
    return true;
  }

  @Override
  public boolean wantsCheckpoint() {
    return false;
  }
}
