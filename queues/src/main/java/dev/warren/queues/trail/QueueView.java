package dev.warren.queues.trail;

import dev.warren.codec.Octets;
import java.util.Map;

/** What a search of the trail needs to know of a shard's queues as they are now. */
public interface QueueView {
  enum Presence {
    GONE,
    NEVER_DELIVERED,
    READY,
    HELD
  }

  Presence presenceOf(long queueId, long messageId);

  /** The named consumers of a stream, each with the offset at which it resumes. */
  Map<Octets, Long> readersOf(long queueId);
}
