package dev.warren.queues.request;

/** How a delivery ended. */
public enum Outcome {
  ACKED,
  /** The consumer rejected it without requeue, so it is dead-lettered or dropped. */
  REJECTED,
  /** The consumer rejected it with requeue. */
  REQUEUED,
  /** Left unacknowledged by a channel that closed or recovered. */
  ABANDONED,
  /** Given back through no fault of message or consumer. */
  RETURNED,
  /** Its client has reconnected to the shard, and now holds it under the new connection. */
  KEPT,
  /** It needs no ack, and has reached its client's node. */
  RECEIVED,
  /** As requeued, but by {@code basic.nack}, which a queue with a delayed retry tells apart. */
  NACKED,
  /** As nacked, but in AMQP 1.0 and without a failure, so its {@code delivery-count} stays. */
  RELEASED
}
