package dev.warren.queues.report;

/**
 * The events that the broker counts. Nodes exchange counts by ordinal, so a new one goes at the
 * end.
 */
public enum Count {
  PUBLISH,
  DELIVER,
  DELIVER_NO_ACK,
  GET,
  GET_NO_ACK,
  GET_EMPTY,
  REDELIVER,
  ACK,
  /** One for each queue that a publish was routed to. */
  ROUTED,
  PUBLISH_TO_CONFIRM,
  CONFIRM,
  RETURN_UNROUTABLE,
  DROP_UNROUTABLE,
  RECEIVED_BYTES,
  SENT_BYTES,
  CONNECTION_CREATED,
  CONNECTION_CLOSED,
  CHANNEL_CREATED,
  CHANNEL_CLOSED,
  QUEUE_DECLARED,
  QUEUE_CREATED,
  QUEUE_DELETED;

  public static final int ALL = values().length;

  /** A queue counts only this many of the first constants, since there may be very many queues. */
  public static final int OF_A_QUEUE = 8;

  public static Count delivery(boolean fetched, boolean noAck) {
    if (fetched) {
      return noAck ? GET_NO_ACK : GET;
    }
    return noAck ? DELIVER_NO_ACK : DELIVER;
  }

  public int index() {
    return ordinal();
  }
}
