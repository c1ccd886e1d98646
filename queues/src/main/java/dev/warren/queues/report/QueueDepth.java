package dev.warren.queues.report;

/**
 * The messages, bytes and consumers of one queue, or the sum over several.
 *
 * @param parked how many of the messages are in a virtual host's parked queue
 */
public record QueueDepth(
    long queues,
    long ready,
    long unacked,
    long readyBytes,
    long unackedBytes,
    long consumers,
    long parked) {
  public static final QueueDepth NONE = new QueueDepth(0, 0, 0, 0, 0, 0, 0);

  public long messages() {
    return ready + unacked;
  }

  public long bytes() {
    return readyBytes + unackedBytes;
  }

  public QueueDepth plus(QueueDepth other) {
    return new QueueDepth(
        queues + other.queues,
        ready + other.ready,
        unacked + other.unacked,
        readyBytes + other.readyBytes,
        unackedBytes + other.unackedBytes,
        consumers + other.consumers,
        parked + other.parked);
  }
}
