package dev.warren.queues.live;

import dev.warren.codec.Octets;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * The in-memory state that a shard's leader keeps for a stream: who is reading, and what is
 * committed.
 */
public final class LiveStream {
  /** The attached consumer of each name. Others of that name stand by. */
  public final Map<Octets, StreamCursor> named = new HashMap<>(0);

  /** Consumers with nothing to read, until a record comes or their turn does. */
  public final Set<Consumer> waiting = new LinkedHashSet<>(2);

  /** The names of the links whose numbering has been given a new base under this leader. */
  public final Set<Octets> rebased = new HashSet<>(0);

  /** Records from this offset on were appended under this leader. */
  public long ownFrom;

  /** Below this offset, deletion records that are beyond retention have been removed. */
  public long deletionsSweptBelow;

  public boolean sweepDue;

  private long lastTicket;
  private long committedBelow;
  private long awaitedBelow;
  private long awaitedTicket;

  LiveStream(long nextOffset) {
    ownFrom = nextOffset;
    committedBelow = nextOffset;
  }

  public void appended(long ticket) {
    lastTicket = ticket;
  }

  /** Whether the records below this offset are known to be committed. */
  public boolean isCommittedBelow(long offset, long nextOffset, long committed) {
    if (lastTicket <= committed) {
      committedBelow = nextOffset;
    } else if (awaitedTicket <= committed) {
      committedBelow = Math.max(committedBelow, awaitedBelow);
      awaitedBelow = nextOffset;
      awaitedTicket = lastTicket;
    }
    return offset <= committedBelow;
  }

  /** Frees a cancelled consumer's name for those that stand by. */
  void detach(Consumer consumer) {
    waiting.remove(consumer);
    if (consumer.streamCursor != null
        && named.remove(consumer.streamCursor.name, consumer.streamCursor)) {
      wake(consumer.queue.consumers);
    }
  }

  public void wake(Consumers consumers) {
    if (!waiting.isEmpty()) {
      waiting.forEach(consumers::offer);
      waiting.clear();
    }
  }
}
