package dev.warren.queues.state;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How far one site's copy of a queue has come.
 *
 * @param history as in {@link Origin}, or zero if the copy cannot be continued
 * @param ends for each priority, the id of the first message that it lacks
 * @param inherited the ends that it had when it last followed another site
 * @param idsSinceMs the time of the newest message id that it remembers for de-duplication
 * @param fromThisPrimary whether all of it came from the present primary, and not from a former
 */
public record FeedCursor(
    long queueId,
    long history,
    long version,
    List<Long> ends,
    List<Long> inherited,
    long idsSinceMs,
    boolean fromThisPrimary) {
  /** Returns the cursor of a site that has nothing of the queue. */
  public static FeedCursor none(long queueId) {
    return new FeedCursor(queueId, 0, 0, List.of(), List.of(), 0, false);
  }

  /** Returns where a standby must go on, which is after what it has staged. */
  public static FeedCursor of(ShardState state, long queueId) {
    QueueState queue = state.queue(queueId);
    QueueState staged = Staging.of(state, queueId);
    Origin origin = staged == null ? queue.origin : staged.origin;
    List<Long> own = queue.usedEnds();
    // A former primary may have taken messages after its last export.
    if (origin == null || (!origin.replaces() && !queue.endsAsItsOriginSays())) {
      return none(queueId);
    }
    Map<Integer, Long> ends = new TreeMap<>();
    Stream.concat(
            origin.replaces() ? Stream.empty() : own.stream(),
            staged == null ? Stream.empty() : staged.usedEnds().stream())
        .forEach(end -> ends.put(MessageId.priority(end), end));
    long idsSinceMs = origin.replaces() || !queue.remembersIds() ? 0 : queue.recentIds().newestMs();
    return new FeedCursor(
        queueId,
        origin.history(),
        origin.version(),
        List.copyOf(ends.values()),
        List.of(),
        idsSinceMs,
        false);
  }

  public FeedCursor asFromThisPrimary() {
    return new FeedCursor(queueId, history, version, ends, inherited, idsSinceMs, true);
  }

  /** Whether the primary has forgotten a batch that it committed and sent, as after a restore. */
  public boolean provesLoss(ShardState primary, long salt) {
    Origin origin = primary.queue(queueId).origin;
    return fromThisPrimary
        && origin != null
        && (origin.history() ^ salt) == history
        && version > origin.version();
  }

  /** Returns what a promoted site had of a queue when it stopped following. */
  public static FeedCursor atPromotion(ShardState state, long queueId) {
    Origin origin = state.queue(queueId).origin;
    return origin == null
        ? none(queueId)
        : new FeedCursor(
            queueId, origin.history(), origin.version(), List.of(), origin.inherited(), 0, false);
  }

  /**
   * Returns the first message of a former primary's queue that the site of this cursor never had.
   *
   * @param salt what the former primary mixed into the histories that it exported
   */
  public @Nullable Entry firstLackedOf(QueueState queue, long salt) {
    Origin origin = queue.origin;
    boolean related =
        origin != null && (origin.history() == history || (origin.history() ^ salt) == history);
    for (Subqueue subqueue : queue.subqueues()) {
      long from = related ? sequenceIn(inherited, subqueue.priority) : 0;
      if (origin != null && version > origin.version()) {
        // It may have been set back, and have given the ids after its last batch to other messages.
        from = Math.min(from, sequenceIn(origin.ends(), subqueue.priority));
      }
      Entry entry = subqueue.firstFrom(from);
      if (entry != null) {
        return entry;
      }
    }
    return null;
  }

  static long sequenceIn(List<Long> ends, int priority) {
    return ends.stream()
        .filter(end -> MessageId.priority(end) == priority)
        .mapToLong(MessageId::sequence)
        .findAny()
        .orElse(0);
  }
}
