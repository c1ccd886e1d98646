package dev.warren.queues.journal;

/**
 * The size limits of a shard's journal and of its index on the heap.
 *
 * @param residentEntries index entries that stay on the heap before pages are spilled
 * @param replayBytes journal written before a checkpoint is due, which bounds restart time
 */
public record ShardSizes(int segmentBytes, int residentEntries, long replayBytes) {
  public static final ShardSizes DEFAULT = new ShardSizes(64 << 20, 128 << 10, 256L << 20);

  /**
   * A deposed leader replays its journal before it follows, so a replicated shard checkpoints
   * sooner.
   */
  public static final ShardSizes REPLICATED =
      new ShardSizes(DEFAULT.segmentBytes, DEFAULT.residentEntries, 96L << 20);
}
