package dev.warren.broker.port;

import dev.warren.broker.message.Message;

/**
 * One message on its way to one consumer.
 *
 * @param failures its failed deliveries so far, where the queue counts them
 */
public record Delivery(
    int consumerId, long messageId, boolean redelivered, int failures, Message message) {
  public static final int NO_CONSUMER = 0;
}
