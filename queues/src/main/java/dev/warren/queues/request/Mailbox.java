package dev.warren.queues.request;

import java.util.List;

/** Where a shard answers. A shard knows its peers by their mailboxes. */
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

  /** Whether a delivery to it is over once it is sent, so that nothing will settle it. */
  default boolean settlesBySending(boolean noAck) {
    return noAck && !reportsArrivals();
  }
}
