package dev.warren.broker.port;

/**
 * A consumer, as its shard needs to know it. A prefetch of zero is no limit.
 *
 * @param id unique within its session, as is {@code channelId}
 */
public record ConsumerSpec(
    int id,
    int channelId,
    boolean noAck,
    boolean exclusive,
    int prefetch,
    int channelPrefetch,
    long priority) {
  public ConsumerSpec withChannelPrefetch(int changed) {
    return new ConsumerSpec(id, channelId, noAck, exclusive, prefetch, changed, priority);
  }
}
