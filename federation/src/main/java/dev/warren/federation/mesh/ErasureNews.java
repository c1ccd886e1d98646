package dev.warren.federation.mesh;

import dev.warren.broker.topology.ErasureRecord;
import dev.warren.codec.Octets;
import dev.warren.codec.record.Tag;
import dev.warren.queues.state.Erasure;
import java.util.List;

/**
 * What one site tells another about erasures, in each update.
 *
 * @param sentMs the sender's clock, by which all its times are
 * @param clockMs a time by which the sender had no erasure that it has not told of, or zero if it
 *     has more to tell
 * @param notices the sender's erasures that are new on this connection, or have changed
 * @param reports what has become of those that the receiver asked for
 */
@Tag("ErasureNews")
record ErasureNews(
    @Tag("sentMs") long sentMs,
    @Tag("clockMs") long clockMs,
    @Tag("notices") List<Notice> notices,
    @Tag("reports") List<Report> reports) {
  /**
   * One of the sender's erasures.
   *
   * @param asked whether the receiver is to carry it out too
   * @param recent whether the sender needs to be told when each event with this key was published
   */
  @Tag("ErasureNotice")
  record Notice(
      @Tag("erasure") Erasure erasure, @Tag("asked") boolean asked, @Tag("recent") boolean recent) {
    Notice {
      if (!Octets.fitsShortString(erasure.header()) || erasure.id() <= 0) {
        throw new IllegalArgumentException("not an erasure");
      }
    }
  }

  @Tag("ErasureReport")
  record Report(
      @Tag("id") long id,
      @Tag("refused") boolean refused,
      @Tag("counts") List<ErasureRecord.Count> counts) {}

  boolean hasMore() {
    return clockMs == 0;
  }
}
