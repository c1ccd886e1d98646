package dev.warren.federation.pump;

import dev.warren.federation.endpoint.LinkMessage;
import org.jspecify.annotations.Nullable;

/** One message that a pump holds, and what has become of it. */
final class HeldMessage {
  enum Outcome {
    FORWARDED,
    SKIPPED,
    PARKED
  }

  /** Of a message that its source has not numbered. */
  static final long NO_SENDER = 0;

  final LinkMessage message;
  final long bytes;
  final long sender;
  final long number;

  /** Whether an earlier pump has counted it, whose ack was lost. */
  final boolean alreadyCounted;

  /** What its feed knows it by. */
  final long mark;

  /** The same for its copy in the spool, if it has one. */
  long spoolMark = SourceQueue.UNMARKED;

  /** What the destination said when it closed the channel over this very message. */
  @Nullable String refusal;

  /** Why the link's step could not prepare it. */
  @Nullable String transformError;

  /** Its place among those that its outlet has been given. */
  long position;

  Outcome outcome = Outcome.FORWARDED;
  boolean returned;
  boolean done;

  HeldMessage(LinkMessage message, long sender, long number, long mark, boolean alreadyCounted) {
    this.message = message;
    this.bytes = message.bytes();
    this.sender = sender;
    this.number = number;
    this.mark = mark;
    this.alreadyCounted = alreadyCounted;
  }
}
