package dev.warren.queues.trail;

/**
 * How much trail some shards hold.
 *
 * @param entries one for each event and queue
 * @param oldestMs zero if they hold none
 */
public record TrailUsage(long entries, long bytes, long oldestMs) {
  public static final TrailUsage NONE = new TrailUsage(0, 0, 0);

  public TrailUsage plus(TrailUsage other) {
    boolean older = bytes == 0 || (other.bytes > 0 && other.oldestMs < oldestMs);
    return new TrailUsage(
        entries + other.entries, bytes + other.bytes, older ? other.oldestMs : oldestMs);
  }
}
