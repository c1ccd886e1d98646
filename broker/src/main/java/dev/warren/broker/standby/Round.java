package dev.warren.broker.standby;

import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * Makes sure that the standby has every message where it lay when the round began, or further on.
 * What was put off before then can be removed after that, since it is the only copy of nothing.
 *
 * <p>At the beginning, a message is in a queue or on its way to one. So the round waits until the
 * letters of that time have arrived, and then until each feed has had a whole batch. That batch
 * brings the message even if it has left the queue again, and then puts off its removal in turn. A
 * feed that may have missed one breaks the round, and another begins.
 */
final class Round {
  /** How many full queues in a row may refuse one letter and send it on. */
  private static final int MAX_RELAYS = 8;

  /** The deleted queues that it will release. */
  final Set<Long> deleted;

  /** Names the wait for letters to the primary's shards. */
  long watch;

  private final Map<Feed, Feed.Mark> marks = new LinkedHashMap<>();
  private long arrivedMs = Long.MAX_VALUE;
  private int relays;

  /** Every feed must have had an answer, and the watch must be above all former ones. */
  Round(Collection<Feed> feeds, Set<Long> deleted, long watch) {
    feeds.forEach(feed -> marks.put(feed, feed.mark()));
    this.deleted = deleted;
    this.watch = watch;
  }

  boolean isBroken(Collection<Feed> feeds) {
    return feeds.size() != marks.size()
        || !feeds.stream()
            .allMatch(feed -> marks.containsKey(feed) && feed.isUnbrokenSince(marks.get(feed)));
  }

  /**
   * Returns whether it has ended, and released what the feeds had put off.
   *
   * @param receivedMs the standby has all the queues and messages of this moment
   */
  boolean advance(long nowMs, long receivedMs) {
    if (arrivedMs == Long.MAX_VALUE
        && marks.keySet().stream().allMatch(feed -> feed.transitIn(watch).arrived())) {
      arrivedMs = nowMs;
    }
    if (receivedMs <= arrivedMs) {
      return false;
    } else if (marks.keySet().stream().anyMatch(feed -> feed.transitIn(watch).relayed())
        && relays++ < MAX_RELAYS) {
      watch++;
      arrivedMs = Long.MAX_VALUE;
      return false;
    }
    marks.forEach(Feed::release);
    return true;
  }
}
