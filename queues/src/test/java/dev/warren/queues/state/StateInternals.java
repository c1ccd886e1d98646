package dev.warren.queues.state;

/** Shows tests in other packages where a message's bytes lie, so that they can damage them. */
public final class StateInternals {
  private StateInternals() {}

  /** The position of the index page that lists an entry, or -1 if that is on the heap. */
  public static long pagePosition(Entry entry) {
    return entry.page.isStored() ? entry.page.storedAt() : -1;
  }

  public static long pageSize(Entry entry) {
    return entry.page.storedSize();
  }

  public static int blockSize(Entry entry) {
    return entry.blockSize();
  }

  public static long[] chunksOf(ShardState state, Entry entry) {
    return state.bodies.chunksOf(entry);
  }

  public static long offsetOf(Entry entry) {
    return SalvagedQueues.offsetOf(OldestMessages.withoutLargeBody(entry));
  }
}
