package dev.warren.broker.shard;

import dev.warren.broker.counting.Count;
import dev.warren.broker.message.DropReason;
import dev.warren.broker.message.Message;
import dev.warren.broker.policy.Overflow;
import org.jspecify.annotations.Nullable;

/** The door into this shard's queues. A message is stored once, however many take it. */
final class Admission {
  private final Office office;
  private @Nullable Message stored;

  /** Rises with each message that a queue keeps across a restart. */
  long persisted;

  Admission(Office office) {
    this.office = office;
  }

  /** Why the queue would refuse this message, or null. */
  static @Nullable DropReason refusal(LiveQueue queue, Message message) {
    if (message.bodySize() > queue.settings.maxMessageSize()) {
      return DropReason.TOO_LARGE;
    }
    return queue.leaving
            || queue.settings.overflow() == Overflow.DROP_HEAD
            || queue.hasRoomFor(message)
        ? null
        : DropReason.MAXLEN;
  }

  void enqueue(LiveQueue queue, Message message) {
    boolean persistent = queue.persists(message) || office.log.isReplicated();
    long deadlineMs = queue.deadlineOf(message, office.nowMs);
    enqueue(queue.id(), message, queue.priorityOf(message), persistent, deadlineMs);
    office.count(queue, Count.PUBLISH, 1);
    office.changed(queue);
  }

  void enqueue(long queueId, Message message, int priority, boolean persistent, long deadlineMs) {
    if (stored != message) {
      office.commands.store(message);
      stored = message;
    }
    office.commands.enqueue(queueId, priority, persistent, deadlineMs);
    persisted += persistent ? 1 : 0;
  }
}
