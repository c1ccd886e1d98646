package dev.warren.queues.request;

import java.util.List;

/**
 * Receives a shard's events for one session or other shard. A shard tells its clients apart by
 * their mailboxes.
 */
public interface Mailbox {
  /** Called on the shard's thread; must not block. The mailbox takes over the events' buffers. */
  void post(List<Event> events);

  /**
   * Whether it reports each no-ack delivery as {@link Outcome#RECEIVED}. The shard then keeps the
   * message until that report, so that a broken link or a change of leader cannot lose it.
   */
  default boolean reportsArrivals() {
    return false;
  }

  /** Whether a delivery to it counts as settled as soon as it is sent. */
  default boolean settlesBySending(boolean noAck) {
    return noAck && !reportsArrivals();
  }
}
