package dev.warren.queues.journal;

import dev.warren.queues.state.Compaction;
import dev.warren.queues.state.ShardState;
import dev.warren.storage.Journal;
import dev.warren.storage.Segments;
import io.netty.buffer.ByteBuf;
import java.util.HashMap;
import java.util.Map;

/**
 * Decides when to compact and checkpoint a shard's journal, which frees disk space and keeps
 * restarts short.
 */
public final class Reclaimer {
  /**
   * A sparse segment is compacted only after this long, since one that is being drained empties by
   * itself.
   */
  private static final long SPARSE_FOR_MS = 3_000;

  private static final long COPIED_AT_ONCE_BYTES = 8 << 20;
  private static final long MIN_INTERVAL_MS = 500;

  /**
   * Large states are checkpointed less often: the interval grows by a second for this many bytes.
   */
  private static final long STATE_BYTES_PER_SECOND = 4 << 20;

  /** Files are reused only under a flood, and for this long after it, since spares take room. */
  private static final long REUSE_FOR_MS = 2_000;

  /** A flood would reach the replay limit within this time, at its rate over a window. */
  private static final long FLOOD_FILLS_MS = 16_000;

  private static final long FLOOD_WINDOW_MS = 500;

  private final Journal journal;
  private final CommitLog log;
  private final ShardState state;
  private final DiskSpace disk;
  private final long replayBytes;
  private Map<Integer, Long> sparseSinceMs = Map.of();
  private long notBeforeMs;
  private long stateBytes;
  private long bytesAtLastTick;
  private long windowBeganMs;
  private long appendedBeforeWindow;
  private long floodedAtMs = Long.MIN_VALUE / 2;

  public Reclaimer(
      Journal journal, CommitLog log, ShardState state, DiskSpace disk, long replayBytes) {
    this.journal = journal;
    this.log = log;
    this.state = state;
    this.disk = disk;
    this.replayBytes = replayBytes;
  }

  /** Returns whether there may be more to do even if nothing else happens. */
  public boolean tick(long nowMs) {
    if (journal.isCheckpointing()) {
      return true;
    }
    boolean idle = journal.bytesSinceCheckpoint() == bytesAtLastTick;
    boolean reuses = reuseFilesIfFlooded(nowMs);
    if (idle && !reuses) {
      journal.rollDeadSegment();
    }
    state.trail().gather(disk::take);
    compact(nowMs);
    boolean anyDead = journal.segments().deadBytes() > 0;
    if (((anyDead || log.wantsCheckpoint()) && nowMs >= notBeforeMs)
        || journal.bytesSinceCheckpoint() > replayBytes + 4 * stateBytes) {
      ByteBuf snapshot = state.snapshot();
      stateBytes = snapshot.readableBytes();
      notBeforeMs = nowMs + MIN_INTERVAL_MS + 1000 * stateBytes / STATE_BYTES_PER_SECOND;
      log.checkpoint(snapshot);
    }
    bytesAtLastTick = journal.bytesSinceCheckpoint();
    return !idle || reuses || anyDead || !sparseSinceMs.isEmpty();
  }

  private boolean reuseFilesIfFlooded(long nowMs) {
    long windowMs = Math.abs(nowMs - windowBeganMs);
    if (windowMs >= FLOOD_WINDOW_MS) {
      if ((journal.appendedBytes() - appendedBeforeWindow) * FLOOD_FILLS_MS / windowMs
          >= replayBytes) {
        floodedAtMs = nowMs;
      }
      windowBeganMs = nowMs;
      appendedBeforeWindow = journal.appendedBytes();
    }
    boolean reuses = Math.abs(nowMs - floodedAtMs) < REUSE_FOR_MS;
    if (reuses) {
      journal.reuseFiles();
    } else {
      journal.stopReusingFiles();
    }
    return reuses;
  }

  private void compact(long nowMs) {
    Segments segments = journal.segments();
    Map<Integer, Long> stillSparse = new HashMap<>();
    long copied = 0;
    for (int segment : segments.sparse()) {
      long sinceMs = sparseSinceMs.getOrDefault(segment, nowMs);
      long live = segments.liveBytes(segment);
      if (nowMs - sinceMs >= SPARSE_FOR_MS && copied < COPIED_AT_ONCE_BYTES && disk.take(live)) {
        Compaction.empty(segment, journal, state);
        // Finding what to copy has a cost too.
        copied += live + COPIED_AT_ONCE_BYTES / 16;
      } else {
        stillSparse.put(segment, sinceMs);
      }
    }
    sparseSinceMs = stillSparse;
    journal.endGroup();
  }
}
