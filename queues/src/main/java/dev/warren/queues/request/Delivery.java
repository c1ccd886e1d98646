package dev.warren.queues.request;

import dev.warren.codec.FieldTable;
import dev.warren.codec.FieldValue;
import dev.warren.queues.message.Message;
import dev.warren.queues.message.Notes;

/**
 * One message on its way to one consumer.
 *
 * @param failures its failed deliveries so far, where the queue counts them
 * @param released how many of those were released in AMQP 1.0
 */
public record Delivery(
    int consumerId,
    long messageId,
    boolean redelivered,
    int failures,
    int released,
    Message message) {
  public static final int NO_CONSUMER = 0;

  /** Returns the message with its counts: one in a header, and that of AMQP 1.0 in a note. */
  public Message counted() {
    return failures == 0
        ? message
        : message.with(
            FieldTable.EMPTY.with("x-delivery-count", FieldValue.of(failures)),
            Notes.withMoreFailures(message.notes(), failures - released));
  }
}
