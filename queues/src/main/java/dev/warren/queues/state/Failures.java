package dev.warren.queues.state;

/**
 * A message's failed deliveries.
 *
 * @param count how often it came back unacknowledged
 * @param blamed how many of those count towards the delivery limit
 * @param suspect whether it was last among several that a dying consumer held, or was out with a
 *     consumer when its queue moved
 */
public record Failures(int count, int blamed, boolean suspect) {
  public static final Failures NONE = new Failures(0, 0, false);

  static Failures unpack(long packed) {
    return packed == 0
        ? NONE
        : new Failures((int) (packed >>> 32), (int) packed >>> 1, (packed & 1) != 0);
  }

  long pack() {
    return (long) count << 32 | (long) blamed << 1 | (suspect ? 1 : 0);
  }
}
