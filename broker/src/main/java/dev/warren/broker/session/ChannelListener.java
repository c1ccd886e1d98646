package dev.warren.broker.session;

import dev.warren.codec.AmqpException;
import dev.warren.codec.Octets;
import dev.warren.queues.message.Address;
import dev.warren.queues.message.Content;
import dev.warren.queues.message.Message;

/**
 * Receives a channel's deliveries, confirms and errors for a protocol, always on the session's
 * thread. Messages and contents are valid only during the call, unless their buffers are retained.
 */
public interface ChannelListener {
  void deliver(Octets consumerTag, long deliveryTag, boolean redelivered, Message message);

  /**
   * Receives the message that a get has found.
   *
   * @param ready how many are left in the queue
   */
  void fetched(long deliveryTag, boolean redelivered, Message message, long ready);

  /**
   * The publishes from {@code first} to {@code last} are safe, and all before them are answered.
   */
  void confirmed(long first, long last);

  void refused(long publish);

  /** Comes before the {@link #refused} of a publish that broke a contract, and says how. */
  default void violated(long publish, String reason) {}

  /** A mandatory message reached no queue. */
  void returned(Address address, Content content);

  /** For a link's consumer: its next delivery has this number, and all lower ones are settled. */
  default void numbered(long sender, long first) {}

  /** The consumer's queue is gone, or it is a link that must subscribe again. */
  void cancelled(String consumerTag);

  /** The channel cannot go on, and the listener must close it. */
  void failed(AmqpException reason);
}
