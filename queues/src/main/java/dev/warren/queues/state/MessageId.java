package dev.warren.queues.state;

/** Packs a message's id within its queue into a long: its priority and its sequence. */
final class MessageId {
  private static final int SEQUENCE_BITS = 55;

  private MessageId() {}

  static long of(int priority, long sequence) {
    return (long) priority << SEQUENCE_BITS | sequence;
  }

  static int priority(long id) {
    return (int) (id >>> SEQUENCE_BITS);
  }

  static long sequence(long id) {
    return id & ((1L << SEQUENCE_BITS) - 1);
  }
}
