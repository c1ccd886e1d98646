package dev.warren.federation.endpoint;

import java.util.concurrent.CompletableFuture;

/**
 * A channel of this broker whose consumer keeps a message while it tries again. Its deliveries do
 * not time out, and what it holds when it closes has not failed.
 */
public interface RetryingChannel extends LinkChannel {
  /**
   * Counts a failure against the queue's delivery limit. Completes with true if the message is
   * still held, or with false if that was its last chance and the queue has taken it back.
   */
  CompletableFuture<Boolean> retry(long deliveryTag);
}
