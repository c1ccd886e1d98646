package dev.warren.queues.state;

import java.util.List;

/**
 * What a standby had of a queue before it was copied afresh, as a hidden queue in which nothing
 * expires. It may hold the only copy of a message that has gone on to another queue, so it stays
 * until the standby has that one too.
 *
 * @param lost whether the primary has lost the queue's data, so that this copy must be kept
 */
public record ReplacedCopy(QueueState messages, long queueId, boolean lost) {
  public static List<ReplacedCopy> allIn(ShardState state) {
    return state.queues().stream()
        .<ReplacedCopy>mapMulti(
            (queue, found) -> {
              Origin origin = queue.origin;
              if (origin != null && origin.isOfReplacedCopy()) {
                found.accept(
                    new ReplacedCopy(queue, origin.history(), origin.use() == Origin.Use.LOST));
              }
            })
        .toList();
  }

  /** Deletes it. No erasure has searched it, so the files are scrubbed again if there was any. */
  public void drop(ShardState state, Commands commands) {
    if (state.has(messages.id)) {
      commands.deleteQueue(messages.id);
      if (state.erasures().count() > 0) {
        commands.erase(new KeyHash(Erasures.SWEEP, 0));
      }
    }
  }
}
