package dev.warren.federation.pump;

import dev.warren.codec.FieldTable;
import dev.warren.codec.LinkMethod;
import dev.warren.federation.endpoint.Endpoint;
import dev.warren.federation.endpoint.LinkMessage;
import org.jspecify.annotations.Nullable;

/** The queue that a pump reads. Subclasses remember which of its messages have been handled. */
class SourceQueue {
  static final long UNMARKED = -1;

  final Endpoint endpoint;
  final String queue;
  private final FieldTable arguments;
  private final @Nullable Spool spool;

  SourceQueue(Endpoint endpoint, String queue, FieldTable arguments, @Nullable Spool spool) {
    this.endpoint = endpoint;
    this.queue = queue;
    this.arguments = arguments;
    this.spool = spool;
  }

  /** Returns the arguments for the next consumer. */
  FieldTable arguments() {
    return arguments;
  }

  /** Whether the broker numbers the deliveries, and keeps them for the link while it is away. */
  final boolean isNumbered() {
    return arguments.get(LinkMethod.CONSUMER_ARGUMENT) != null;
  }

  /** Where to keep messages that cannot cross, if giving them back would count against them. */
  @Nullable Spool spool() {
    return spool;
  }

  /** Whether a consumer should end once it has emptied the queue. */
  boolean endsWhenEmpty() {
    return false;
  }

  /**
   * Is called first for each delivery, and returns its mark: the id that the next two methods take.
   */
  long receive(LinkMessage message) {
    return UNMARKED;
  }

  /** The sender under which a pump that numbers messages itself sends this queue's. */
  long sender(Progress progress) {
    return progress.ownSender;
  }

  /** Gives such a pump the number for the message with this mark. */
  long number(long mark, Progress progress) {
    return progress.nextOwnNumber++;
  }

  /** Whether an earlier consumer has dealt with this message. */
  boolean isHandled(long mark) {
    return false;
  }

  /** Is called for each message that is done, in order. */
  void markHandled(long mark) {}
}
