package dev.warren.queues.request;

import org.jspecify.annotations.Nullable;

/**
 * A consumer, as its shard needs to know it. A prefetch of zero is no limit.
 *
 * @param id unique within its session, as is {@code channelId}
 * @param link stands for the name of the link that wants its deliveries numbered
 * @param reading set if the queue is a stream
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
    @Nullable StreamReadSpec reading) {
  public static final long NO_LINK = 0;

  public boolean isLink() {
    return link != NO_LINK;
  }

  public ConsumerSpec withChannelPrefetch(int changed) {
    return new ConsumerSpec(
        id, channelId, noAck, exclusive, prefetch, changed, priority, link, reading);
  }

  public ConsumerSpec as(int otherId) {
    return new ConsumerSpec(
        otherId, channelId, noAck, exclusive, prefetch, channelPrefetch, priority, link, reading);
  }

  public ConsumerSpec withReading(@Nullable StreamReadSpec changed) {
    return new ConsumerSpec(
        id, channelId, noAck, exclusive, prefetch, channelPrefetch, priority, link, changed);
  }
}
