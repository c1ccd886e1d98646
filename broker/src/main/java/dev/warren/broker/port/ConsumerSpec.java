package dev.warren.broker.port;

/**
 * A consumer, as its shard needs to know it. A prefetch of zero is no limit.
 *
 * @param id unique within its session, as is {@code channelId}
 * @param link stands for the name of the link that wants its deliveries numbered
 */
public record ConsumerSpec(
    int id,
    int channelId,
    boolean noAck,
    boolean exclusive,
    int prefetch,
    int channelPrefetch,
    long priority,
    long link) {
  public static final long NO_LINK = 0;

  public ConsumerSpec(
      int id,
      int channelId,
      boolean noAck,
      boolean exclusive,
      int prefetch,
      int channelPrefetch,
      long priority) {
    this(id, channelId, noAck, exclusive, prefetch, channelPrefetch, priority, NO_LINK);
  }

  public boolean isLink() {
    return link != NO_LINK;
  }

  public ConsumerSpec withChannelPrefetch(int changed) {
    return new ConsumerSpec(id, channelId, noAck, exclusive, prefetch, changed, priority, link);
  }
}
