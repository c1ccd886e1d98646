package dev.warren.queues.request;

import dev.warren.codec.record.Tag;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a consumer, as sent to its queue's shard. A prefetch of zero is no limit.
 *
 * @param id unique within its session, as is {@code channelId}
 * @param link a hash of the link's name if its deliveries are numbered, or else {@link #NO_LINK}
 * @param readSpec set if the queue is a stream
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
    @Tag("reading") @Nullable StreamReadSpec readSpec) {
  public static final long NO_LINK = 0;

  public boolean isLink() {
    return link != NO_LINK;
  }

  public ConsumerSpec withChannelPrefetch(int changed) {
    return new ConsumerSpec(
        id, channelId, noAck, exclusive, prefetch, changed, priority, link, readSpec);
  }

  public ConsumerSpec as(int otherId) {
    return new ConsumerSpec(
        otherId, channelId, noAck, exclusive, prefetch, channelPrefetch, priority, link, readSpec);
  }

  public ConsumerSpec withReadSpec(@Nullable StreamReadSpec changed) {
    return new ConsumerSpec(
        id, channelId, noAck, exclusive, prefetch, channelPrefetch, priority, link, changed);
  }
}
