package dev.warren.queues.request;

import dev.warren.codec.record.Tag;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a consumer, as sent to its queue's shard. A prefetch of zero is no limit.
 *
 * @param id unique within its session, as is {@code channelId}
 * @param link a hash of the link's name if its deliveries are numbered, or else {@link #NO_LINK}
 * @param readSpec set if the queue is a stream
 * @param quota set if its client asks for each delivery, as in AMQP 1.0
 */
public record ConsumerSpec(
    int id,
    int channelId,
    boolean noAck,
    boolean exclusive,
    int prefetch,
    int channelPrefetch,
    long priority,
    long link,
    @Tag("reading") @Nullable StreamReadSpec readSpec,
    @Nullable Quota quota) {
  public static final long NO_LINK = 0;

  /**
   * How many deliveries a consumer has had, and may have. Both count from its start, so either is
   * safe to repeat.
   */
  public record Quota(long used, long limit) {}

  public ConsumerSpec(
      int id,
      int channelId,
      boolean noAck,
      boolean exclusive,
      int prefetch,
      int channelPrefetch,
      long priority,
      long link,
      @Nullable StreamReadSpec readSpec) {
    this(
        id, channelId, noAck, exclusive, prefetch, channelPrefetch, priority, link, readSpec, null);
  }

  /** Returns it with a quota that has this many more deliveries used, if it has a quota. */
  public ConsumerSpec afterDeliveries(long count) {
    return quota == null ? this : withQuota(new Quota(quota.used + count, quota.limit));
  }

  public ConsumerSpec withQuotaLimit(long limit) {
    return withQuota(new Quota(quota == null ? 0 : quota.used, limit));
  }

  private ConsumerSpec withQuota(Quota changed) {
    return new ConsumerSpec(
        id,
        channelId,
        noAck,
        exclusive,
        prefetch,
        channelPrefetch,
        priority,
        link,
        readSpec,
        changed);
  }

  public boolean isLink() {
    return link != NO_LINK;
  }

  public ConsumerSpec withChannelPrefetch(int changed) {
    return new ConsumerSpec(
        id, channelId, noAck, exclusive, prefetch, changed, priority, link, readSpec, quota);
  }

  public ConsumerSpec as(int otherId) {
    return new ConsumerSpec(
        otherId,
        channelId,
        noAck,
        exclusive,
        prefetch,
        channelPrefetch,
        priority,
        link,
        readSpec,
        quota);
  }

  public ConsumerSpec withReadSpec(@Nullable StreamReadSpec changed) {
    return new ConsumerSpec(
        id, channelId, noAck, exclusive, prefetch, channelPrefetch, priority, link, changed, quota);
  }
}
