package dev.warren.broker.shard;

import dev.warren.storage.Journal;
import io.netty.buffer.ByteBuf;

/** On one node, a command is committed once the journal has synced it. */
record LocalCommitLog(Journal journal) implements CommitLog {
  @Override
  public void submit(boolean awaited) {
    if (awaited) {
      journal.syncSoon();
    }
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
  public boolean isGathering() {
    return false;
  }

  @Override
  public void checkpoint(ByteBuf state) {
    journal.checkpointSoon(state);
  }

  @Override
  public boolean forgetErased(long number) {
    // The journal is its own log.
    return true;
  }

  @Override
  public boolean wantsCheckpoint() {
    return false;
  }
}
