package dev.warren.queues.request;

/** How a delivery ended. */
public enum Outcome {
  ACKED,
  /** Refused for good: dead-lettered or dropped. */
  REJECTED,
  /** Refused for now, by name. */
  REQUEUED,
  /** Left unacknowledged by a channel that closed or recovered. */
  ABANDONED,
  /** Given back through no fault of message or consumer. */
  RETURNED,
  /** Its client has connected to the shard anew, and holds it under that connection now. */
  KEPT,
  /** It needs no ack, and has reached its client's node. */
  RECEIVED
}
