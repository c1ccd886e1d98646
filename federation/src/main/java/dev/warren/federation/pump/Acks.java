package dev.warren.federation.pump;

import dev.warren.federation.endpoint.LinkMessage;

/** How one consumer acknowledges to its source. */
interface Acks {
  /** For a consumer that has no channel yet. */
  Acks NONE = upTo -> {};

  /** Acknowledges up to this tag, now or soon. A tag that it has had before does nothing. */
  void ack(long upTo);

  /** Call this for each delivery that is taken. Returns whether it has been passed on before. */
  default boolean isRepeat(LinkMessage message) {
    return false;
  }

  /** Whether an ack waits for something that the consumer must not end without. */
  default boolean isBusy() {
    return false;
  }

  /** Whether a broken consumer should wait for the confirms of what it has taken. */
  default boolean needsConfirms() {
    return false;
  }

  /** Sends what it has held back, before the channel is closed. */
  default void flush() {}

  /**
   * Records where a broken consumer had come to.
   *
   * @param safeUpTo the last delivery that is known to be stored
   * @param sentUpTo the last one that may be
   */
  default void abandon(long safeUpTo, long sentUpTo) {}
}
