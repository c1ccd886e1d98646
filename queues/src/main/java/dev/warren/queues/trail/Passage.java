package dev.warren.queues.trail;

import dev.warren.codec.Octets;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.message.DropReason;
import org.jspecify.annotations.Nullable;

/** Follows one message through one queue, or to one named consumer of a stream, mark by mark. */
final class Passage {
  final TrailContext context;
  final long messageId;
  final @Nullable Octets reader;

  /** The index of the page that has its arrival. No earlier page has a mark for it. */
  final int page;

  private final long arrival;
  private long latest;
  private long deliveredMs;
  private int attempts;

  Passage(TrailContext context, long arrival, long messageId, int page, @Nullable Octets reader) {
    this.context = context;
    this.arrival = arrival;
    this.latest = arrival;
    this.messageId = messageId;
    this.page = page;
    this.reader = reader;
  }

  Passage to(Octets name) {
    return new Passage(context, arrival, messageId, page, name);
  }

  /** Whether no later mark matters. A stream's record is never acknowledged for all readers. */
  boolean isOver() {
    return Row.step(latest).isFinal() || (isInStream() && reader == null && attempts > 0);
  }

  boolean isInStream() {
    return context.kind == TrailContext.Kind.STREAM;
  }

  boolean hasMarks() {
    return latest != arrival;
  }

  /** An earlier mark is for another message: ids begin anew when a queue returns to a shard. */
  void take(long mark, int first, int last) {
    int place = Row.placeInRange(messageId);
    if (!isOver() && first <= place && place <= last && Row.timeMs(mark) >= Row.timeMs(arrival)) {
      // A consumer on another node reports the arrival of a delivery that it will not ack.
      boolean delivers =
          Row.step(mark) == TrailStep.DELIVERED
              || (Row.step(mark) == TrailStep.CONSUMED && Row.step(latest) != TrailStep.DELIVERED);
      latest = mark;
      if (delivers) {
        deliveredMs = Row.timeMs(mark);
        attempts++;
      }
    }
  }

  /** Returns its state, or null if it is of no interest. */
  @Nullable TrailDelivery describe(QueueView queues) {
    TrailStep step = Row.step(latest);
    DropReason cause = Row.reason(latest);
    if (step == TrailStep.RELEASED || context.kind == TrailContext.Kind.NONE) {
      return null;
    } else if (step.isFinal() || (isInStream() && hasMarks())) {
      return as(
          step == TrailStep.DROPPED && cause == DropReason.EXPIRED ? "expired" : step.state,
          cause == null ? step.reason : cause.wireName());
    }
    // A restart frees or drops messages and leaves no mark, so the queue has the last word.
    return switch (queues.presenceOf(context.queueId, messageId)) {
      case GONE -> isInStream() ? as("expired", "retention") : as(TrailStep.DROPPED.state, "gone");
      case HELD -> as(TrailStep.DELIVERED.state, null);
      case READY, NEVER_DELIVERED ->
          as(
              context.queue.equals(QueueDefinition.PARKED_QUEUE)
                  ? TrailStep.PARKED.state
                  : TrailStep.ENQUEUED.state,
              isDelayed() ? "delayed" : attempts > 0 ? TrailStep.REQUEUED.reason : null);
    };
  }

  private boolean isDelayed() {
    return context.kind == TrailContext.Kind.DELAY;
  }

  private TrailDelivery as(String state, @Nullable String reason) {
    return new TrailDelivery(
        "",
        context.queue,
        isDelayed(),
        reader == null ? null : reader.text(),
        state,
        reason,
        Row.timeMs(latest),
        Row.timeMs(arrival),
        deliveredMs,
        attempts);
  }
}
