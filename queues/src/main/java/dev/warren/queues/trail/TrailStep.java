package dev.warren.queues.trail;

import org.jspecify.annotations.Nullable;

/**
 * What has happened to a message in a queue. The ordinal is stored, so add steps only at the end.
 */
public enum TrailStep {
  ENQUEUED("waiting", null),
  REQUEUED("waiting", "requeued"),
  DELIVERED("delivered", null),
  ACKNOWLEDGED("acknowledged", null),
  /** It went to a consumer that sends no acks. */
  CONSUMED("acknowledged", "auto_ack"),
  DEAD_LETTERED("dead-lettered", null),
  PARKED("parked", null),
  DROPPED("dropped", null),
  /** A job has sent it to another queue. */
  TRANSFERRED("dropped", "moved"),
  /** Its queue has moved to another shard, where its trail goes on. */
  HANDED_OVER("waiting", TrailDelivery.HANDED_OVER),
  /** Its delay is over. */
  RELEASED("waiting", null);

  final String state;
  final @Nullable String reason;

  TrailStep(String state, @Nullable String reason) {
    this.state = state;
    this.reason = reason;
  }

  /** Whether the message is no longer in the queue. */
  boolean isFinal() {
    return compareTo(DELIVERED) > 0;
  }
}
