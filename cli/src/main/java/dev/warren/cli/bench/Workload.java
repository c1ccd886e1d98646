package dev.warren.cli.bench;

import java.util.Locale;

/**
 * Describes what a benchmark publishes, and how.
 *
 * @param fanout whether one publisher feeds all queues, or each has its own
 * @param confirms how many publishes may await their confirm; zero for no confirms
 * @param rate messages a second for each publisher; zero for as many as the broker takes
 * @param records for a stream, how many are published before it is read
 */
record Workload(
    String type,
    int size,
    int queues,
    boolean fanout,
    boolean persistent,
    int confirms,
    int rate,
    int records) {
  private static final int KIB = 1_024;

  enum Preset {
    TRANSIENT(new Workload("classic", 16, 1, false, false, 0, 0, 0)),
    DURABLE(new Workload("quorum", KIB, 1, false, true, 1_000, 0, 0)),
    FANOUT(new Workload("quorum", KIB, 10, true, true, 1_000, 0, 0)),
    MANY_QUEUES(new Workload("quorum", KIB, 100, false, true, 100, 0, 0)),
    ONE_BY_ONE(new Workload("quorum", KIB, 1, false, true, 1, 0, 0)),
    LATENCY(new Workload("quorum", KIB, 1, false, true, 1_000, 5_000, 0)),
    REPLAY(new Workload("stream", 100, 1, false, true, 1_000, 0, 1_000_000));

    @SuppressWarnings("ImmutableEnumChecker") // A record of numbers.
    final Workload workload;

    Preset(Workload workload) {
      this.workload = workload;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  boolean isStream() {
    return type.equals("stream");
  }

  /**
   * Returns how far a publisher may lead its consumers, so that the measured rate is sustainable.
   */
  long backlog() {
    return Math.max(1, Math.min(16_384, (64 << 20) / size));
  }
}
