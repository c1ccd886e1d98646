package dev.warren.queues.request;

import dev.warren.queues.message.Message;

/**
 * One message on its way to one consumer.
 *
 * @param failures its failed deliveries so far, where the queue counts them
 */
public record Delivery(
    int consumerId, long messageId, boolean redelivered, int failures, Message message) {
  public static final int NO_CONSUMER = 0;
}
