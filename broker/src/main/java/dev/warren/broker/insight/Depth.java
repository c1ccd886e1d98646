package dev.warren.broker.insight;

/**
 * What some queues hold.
 *
 * @param parked how many of the messages are in a virtual host's parked queue
 */
public record Depth(
    long queues,
    long ready,
    long unacked,
    long readyBytes,
    long unackedBytes,
    long consumers,
    long parked) {
  public static final Depth NONE = new Depth(0, 0, 0, 0, 0, 0, 0);

  public long messages() {
    return ready + unacked;
  }

  public long bytes() {
    return readyBytes + unackedBytes;
  }

  public Depth plus(Depth other) {
    return new Depth(
        queues + other.queues,
        ready + other.ready,
        unacked + other.unacked,
        readyBytes + other.readyBytes,
        unackedBytes + other.unackedBytes,
        consumers + other.consumers,
        parked + other.parked);
  }
}
