package dev.warren.cli.migrate;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * Tells from its broker's counts when a queue has lost all the messages that it held at time zero.
 * A busy queue may never be empty, but it delivers in order. So they are gone once as many have
 * been acknowledged.
 */
final class QueueProgress {
  private static final long UNKNOWN = -1;

  private long held = UNKNOWN;
  private long heldAtMs;
  private long goal = UNKNOWN;

  /** Takes the queue's next row from the API, and returns whether those messages are gone. */
  boolean isPast(long nowMs, JsonNode row) {
    if (nowMs < OldBroker.MAX_COUNT_AGE_MS || !row.path("messages").isNumber()) {
      return false;
    }
    long messages = row.path("messages").asLong();
    long removed =
        row.at("/message_stats/ack").asLong() + row.at("/message_stats/deliver_no_ack").asLong();
    if (held == UNKNOWN) {
      held = messages;
      heldAtMs = nowMs;
    } else if (goal == UNKNOWN && nowMs - heldAtMs >= OldBroker.MAX_COUNT_AGE_MS) {
      // The two counts are renewed apart, and only now is this one surely the younger.
      goal = removed + held;
    }
    return messages == 0 || (goal != UNKNOWN && removed >= goal);
  }
}
