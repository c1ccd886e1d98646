package dev.warren.cli.bench;

import dev.warren.codec.BasicProperties;
import dev.warren.codec.FieldTable;
import java.util.Locale;

/**
 * Describes what a benchmark publishes and consumes, and how.
 *
 * @param confirms how many publishes may await their confirm; zero for no confirms
 * @param rate messages a second for each publisher; zero for as many as the broker takes
 * @param records for a stream, how many are published before it is read
 * @param backlog how far a publisher may lead its consumers; zero for up to 64 MiB
 * @param prefetch zero for a consumer with auto-ack
 */
record Workload(
    Shape shape,
    String type,
    int size,
    int queues,
    boolean persistent,
    int confirms,
    int rate,
    int records,
    int backlog,
    int prefetch) {
  private static final int KIB = 1_024;

  enum Shape {
    /** Each queue has a publisher of its own. */
    PAIRS,
    /** One publisher feeds all queues. */
    FANOUT,
    /** Each message has a connection and an exclusive queue of its own. */
    CONNECTION_PER_MESSAGE,
    /** Each message has a durable queue of its own. */
    QUEUE_PER_MESSAGE
  }

  enum Preset {
    TRANSIENT(classic(Shape.PAIRS, 16, 0, 1_000)),
    DURABLE(quorum(Shape.PAIRS, KIB, 1, 1_000, 0)),
    FANOUT(quorum(Shape.FANOUT, KIB, 10, 1_000, 0)),
    MANY_QUEUES(quorum(Shape.PAIRS, KIB, 100, 100, 0)),
    LATENCY(quorum(Shape.PAIRS, KIB, 1, 1_000, 5_000)),
    ONE_BY_ONE(quorum(Shape.PAIRS, KIB, 1, 1, 0)),
    WAITING_PUBLISHERS(quorum(Shape.PAIRS, KIB, 50, 1, 0)),
    PING_PONG(classic(Shape.PAIRS, 256, 1, 0)),
    PREFETCH_1(new Workload(Shape.PAIRS, "classic", KIB, 1, true, 100, 0, 0, 1_000, 1)),
    LARGE(quorum(Shape.PAIRS, 64 * KIB, 1, 100, 0)),
    LARGE_TRANSIENT(classic(Shape.PAIRS, 64 * KIB, 0, 1_000)),
    SHORT_CONNECTIONS(classic(Shape.CONNECTION_PER_MESSAGE, 16, 0, 1_000)),
    SHORT_QUEUES(quorum(Shape.QUEUE_PER_MESSAGE, KIB, 1, 0, 0)),
    AMQP10(quorum(Shape.PAIRS, KIB, 1, 1_000, 0)),
    REPLAY(new Workload(Shape.PAIRS, "stream", 100, 1, true, 1_000, 0, 1_000_000, 0, 1_000));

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

  private static Workload classic(Shape shape, int size, int backlog, int prefetch) {
    return new Workload(shape, "classic", size, 1, false, 0, 0, 0, backlog, prefetch);
  }

  private static Workload quorum(Shape shape, int size, int queues, int confirms, int rate) {
    return new Workload(shape, "quorum", size, queues, true, confirms, rate, 0, 0, 1_000);
  }

  boolean fanout() {
    return shape == Shape.FANOUT;
  }

  boolean isShortLived() {
    return shape == Shape.CONNECTION_PER_MESSAGE || shape == Shape.QUEUE_PER_MESSAGE;
  }

  boolean autoAck() {
    return prefetch == 0;
  }

  boolean isStream() {
    return type.equals("stream");
  }

  FieldTable queueArguments() {
    return FieldTable.builder().put("x-queue-type", type).build();
  }

  BasicProperties properties() {
    return new BasicProperties(
        null,
        null,
        null,
        persistent ? 2 : 1,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null);
  }

  /**
   * Returns how far a publisher may lead its consumers, so that the measured rate is sustainable.
   */
  long maxBacklog() {
    return backlog > 0 ? backlog : Math.max(1, Math.min(16_384, (64 << 20) / size));
  }
}
