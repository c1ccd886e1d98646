package dev.warren.queues.state;

import dev.warren.codec.record.RecordCodec;
import dev.warren.codec.record.Tag;
import io.netty.buffer.ByteBuf;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Keeps what a shard's latest sweeps have found. A sweep is the search of all its queues for the
 * messages of one {@link Erasure}. Each replica's node asks for the outcome, and only the first
 * causes the work.
 */
public final class Sweeps {
  /** Stands in place of a queue's id for the events of the shard's trail. */
  public static final long TRAIL = 0;

  private static final int KEPT = 1_024;
  private static final long UNFINISHED = -1;

  /** How many messages of one queue a sweep has found. */
  @Tag("SweptQueue")
  public record Found(@Tag("queueId") long queueId, @Tag("messages") long messages) {}

  /**
   * One sweep.
   *
   * @param number among the shard's {@link Erasures}, or zero for a dry run
   */
  @Tag("ShardSweep")
  public record Sweep(
      @Tag("erasure") Erasure erasure,
      @Tag("found") List<Found> found,
      @Tag("number") long number) {
    static Sweep begun(Erasure erasure, List<Found> found) {
      return new Sweep(erasure, found, UNFINISHED);
    }

    public boolean isFinished() {
      return number != UNFINISHED;
    }
  }

  private final Map<Long, Sweep> byErasure = new LinkedHashMap<>();
  private final Erasures erasures;

  Sweeps(Erasures erasures) {
    this.erasures = erasures;
  }

  public Sweep of(Erasure erasure) {
    return byErasure.getOrDefault(erasure.id(), Sweep.begun(erasure, List.of()));
  }

  /** Returns the erasures whose messages may still lie in this replica's files. */
  public List<Erasure> unscrubbed() {
    return byErasure.values().stream()
        .filter(sweep -> sweep.number > erasures.scrubbed())
        .map(Sweep::erasure)
        .toList();
  }

  /** Adds to what has been found, and with {@code finished} makes it the shard's next erasure. */
  void add(Sweep more, boolean finished) {
    Map<Long, Long> sums = new LinkedHashMap<>();
    Stream.concat(of(more.erasure).found.stream(), more.found.stream())
        .forEach(each -> sums.merge(each.queueId, each.messages, Long::sum));
    long number = finished ? 0 : UNFINISHED;
    if (finished && !more.erasure.dryRun()) {
      erasures.add(Erasures.SWEEP);
      number = erasures.count();
    }
    List<Found> found =
        sums.entrySet().stream().map(sum -> new Found(sum.getKey(), sum.getValue())).toList();
    byErasure.put(more.erasure.id(), new Sweep(more.erasure, found, number));
    Iterator<Sweep> oldest = byErasure.values().iterator();
    while (byErasure.size() > KEPT && oldest.hasNext()) {
      Sweep next = oldest.next();
      if (next.isFinished()
          && next.number <= erasures.scrubbed()
          && next.erasure.id() != more.erasure.id()) {
        oldest.remove();
      }
    }
  }

  void write(ByteBuf out) {
    out.writeInt(byErasure.size());
    byErasure.values().forEach(sweep -> RecordCodec.write(out, sweep));
  }

  /** An older state ends before this part. */
  void read(ByteBuf in) {
    for (int left = in.isReadable() ? in.readInt() : 0; left > 0; left--) {
      Sweep sweep = RecordCodec.read(in, Sweep.class);
      byErasure.put(sweep.erasure.id(), sweep);
    }
  }
}
