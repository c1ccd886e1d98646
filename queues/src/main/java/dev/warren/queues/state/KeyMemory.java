package dev.warren.queues.state;

/** Counts a shard's stream keys and de-duplication ids, to bound the heap that they take. */
public final class KeyMemory {
  /** An id counts as several keys, since it is also copied into every checkpoint. */
  static final int KEYS_PER_ID = 3;

  /** A table takes up to 64 bytes a key while it grows. */
  private static final long MAX_KEYS = Math.min(48_000_000, Runtime.getRuntime().maxMemory() / 96);

  long keys;

  KeyMemory() {}

  public boolean isFull() {
    return keys >= MAX_KEYS;
  }
}
