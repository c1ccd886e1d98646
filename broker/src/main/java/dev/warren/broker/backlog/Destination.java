package dev.warren.broker.backlog;

import dev.warren.broker.topology.Queue;
import dev.warren.codec.FieldTable;
import dev.warren.queues.request.Request;
import java.util.List;

/** Where an operator's job, such as a redrive, sends a message, or why it cannot. */
public sealed interface Destination {
  /**
   * The target queues, of which a deletion has none.
   *
   * @param notes to be stored with a message that is rerouted
   */
  record Queues(Request.TransferMode how, List<Queue> queues, FieldTable notes)
      implements Destination {}

  enum Nowhere implements Destination {
    /**
     * The queue that it was dead-lettered from is unknown, gone, or not for this user's messages.
     */
    NO_ORIGIN,
    /** Its exchange is gone or routes it to no queue. */
    NO_ROUTE,
    BREAKS_CONTRACT,
    /** The user may not publish it to its exchange. */
    FORBIDDEN
  }
}
