package dev.warren.federation.pump;

import dev.warren.federation.endpoint.LinkMessage;
import org.jspecify.annotations.Nullable;

/** One message that a pump has taken from its source and not yet released, and its outcome. */
final class HeldMessage {
  enum Outcome {
    FORWARDED,
    SKIPPED,
    PARKED
  }

  /** The sender of a message that its source has not numbered. */
  static final long NO_SENDER = 0;

  final LinkMessage message;
  final long takenMs;
  final long bytes;
  final long sender;
  final long number;

  /** Whether an earlier pump counted it, and then its ack was lost. */
  final boolean alreadyCounted;

  /** Its id in its {@link SourceQueue}, such as a stream offset. */
  final long mark;

  /** The id of its copy in the spool, if it has one. */
  long spoolMark = SourceQueue.UNMARKED;

  /** What the destination said when it closed the channel over this very message. */
  @Nullable String refusal;

  /** Why the link's {@link Transform} failed on it. */
  @Nullable String transformError;

  /** Its place in the publisher's order, for resending it. */
  long position;

  Outcome outcome = Outcome.FORWARDED;
  boolean returned;
  boolean done;

  HeldMessage(
      LinkMessage message,
      long sender,
      long number,
      long mark,
      boolean alreadyCounted,
      long takenMs) {
    this.takenMs = takenMs;
    this.message = message;
    this.bytes = message.bytes();
    this.sender = sender;
    this.number = number;
    this.mark = mark;
    this.alreadyCounted = alreadyCounted;
  }
}
