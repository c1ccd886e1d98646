package dev.warren.queues.report;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The figures of one queue in one shard. A queue that is moving has two such reports.
 *
 * @param leaving whether this is the shard that it is moving out of
 * @param oldest its oldest message, ready or not, if it has any and is no stream
 * @param lags those of a stream's named consumers
 * @param waiting what holds it up, if anything does
 * @param activeMs when it was last used, or got its present leader
 * @param capacityPerMille how much of the time its consumers had room; zero without any
 * @param indexBytes the heap that its index takes
 * @param reserved how many of its unacknowledged messages are kept for links that are away
 */
public record QueueReport(
    long id,
    boolean leaving,
    QueueDepth depth,
    @Nullable Oldest oldest,
    Throughput throughput,
    List<Lag> lags,
    @Nullable Waiting waiting,
    long activeMs,
    int capacityPerMille,
    long indexBytes,
    long reserved) {
  /**
   * How far a named consumer of a stream is behind.
   *
   * @param offsets how many it has still to pass
   * @param missed how many records retention has removed before it read them
   */
  public record Lag(String consumer, long offsets, long missed) {}

  /**
   * Why a message does not leave its queue.
   *
   * @param inOrder whether those behind it, or those of its key, wait too
   */
  public record Waiting(Cause reason, boolean inOrder, int failures) {}

  public enum Cause {
    /** Its consumers keep failing on it. */
    FAILING,
    /** A link holds it and has not passed it on. */
    LINK
  }

  /**
   * The message that has been in the broker longest.
   *
   * @param timestamp the property that its publisher set, in seconds
   */
  public record Oldest(long publishedMs, @Nullable Long timestamp) {
    public static @Nullable Oldest of(@Nullable Oldest a, @Nullable Oldest b) {
      return a == null || (b != null && b.publishedMs < a.publishedMs) ? b : a;
    }
  }

  public QueueReport plus(QueueReport other) {
    return new QueueReport(
        id,
        leaving && other.leaving,
        depth.plus(other.depth),
        Oldest.of(oldest, other.oldest),
        throughput.plus(other.throughput),
        leaving ? other.lags : lags,
        waiting == null ? other.waiting : waiting,
        Math.max(activeMs, other.activeMs),
        leaving ? other.capacityPerMille : capacityPerMille,
        indexBytes + other.indexBytes,
        reserved + other.reserved);
  }

  public double consumerCapacity() {
    return capacityPerMille / 1e3;
  }
}
