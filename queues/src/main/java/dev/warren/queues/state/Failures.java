package dev.warren.queues.state;

/**
 * A message's failed deliveries.
 *
 * @param count how often it came back unacknowledged
 * @param blamed how many of those count towards the delivery limit
 * @param released how many of those an AMQP 1.0 consumer did not call a failure, which leaves them
 *     out of its {@code delivery-count}
 * @param suspect whether it was last among several that a dying consumer held, or was out with a
 *     consumer when its queue moved
 */
public record Failures(int count, int blamed, int released, boolean suspect) {
  public static final Failures NONE = new Failures(0, 0, 0, false);

  // Once a message has been released, the sign bit is set and three smaller counts follow.
  private static final int MAX_SMALL = (1 << 20) - 1;

  static Failures unpack(long packed) {
    boolean suspect = (packed & 1) != 0;
    if (packed < 0) {
      return new Failures(small(packed >>> 41), small(packed >>> 21), small(packed >>> 1), suspect);
    }
    return packed == 0 ? NONE : new Failures((int) (packed >>> 32), (int) packed >>> 1, 0, suspect);
  }

  private static int small(long bits) {
    return (int) bits & MAX_SMALL;
  }

  long pack() {
    long counts =
        released == 0
            ? (long) count << 32 | (long) blamed << 1
            : Long.MIN_VALUE | capped(count) << 41 | capped(blamed) << 21 | capped(released) << 1;
    return counts | (suspect ? 1 : 0);
  }

  private static long capped(int number) {
    return Math.min(number, MAX_SMALL);
  }
}
