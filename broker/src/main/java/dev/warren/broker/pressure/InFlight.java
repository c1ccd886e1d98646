package dev.warren.broker.pressure;

import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the published bytes that shards have not yet answered, for each session and for the node.
 */
public final class InFlight {
  private static final long SESSION_BYTES = 4 << 20;

  /** Above this, nobody publishes. */
  private static final long FULL_BYTES = MemoryShares.IN_FLIGHT_BYTES;

  /** Above this, each session has one batch under way. */
  private static final long TIGHT_BYTES = FULL_BYTES / 6;

  private final AtomicLong bytes = new AtomicLong();
  private final Queue<Runnable> waiting = new ConcurrentLinkedQueue<>();

  long bytes() {
    return bytes.get();
  }

  public void add(long sent) {
    bytes.addAndGet(sent);
  }

  public void remove(long done) {
    bytes.addAndGet(-done);
    wakeIfRelieved();
  }

  /** Whether a session that has this much under way may publish more. */
  public boolean admits(long ownBytes) {
    long total = bytes.get();
    return total < TIGHT_BYTES ? ownBytes < SESSION_BYTES : ownBytes == 0 && total < FULL_BYTES;
  }

  /**
   * Runs a task once the node is below its limit, for a blocked session that awaits no receipt of
   * its own.
   */
  public void whenRelieved(Runnable wake) {
    waiting.add(wake);
    wakeIfRelieved();
  }

  private void wakeIfRelieved() {
    for (Runnable wake; bytes.get() < FULL_BYTES && (wake = waiting.poll()) != null; ) {
      wake.run();
    }
  }
}
