package dev.warren.queues.journal;

/**
 * How much a shard keeps where.
 *
 * @param residentEntries index entries that stay on the heap before pages are spilled
 * @param replayBytes journal written before a checkpoint is due, which bounds restart time
 */
public record ShardSizes(int segmentBytes, int residentEntries, long replayBytes) {
  public static final ShardSizes DEFAULT = new ShardSizes(64 << 20, 128 << 10, 256L << 20);

  /** A leader that is replaced replays its journal before it follows, so that must be shorter. */
  public static final ShardSizes REPLICATED =
      new ShardSizes(DEFAULT.segmentBytes, DEFAULT.residentEntries, 96L << 20);
}
