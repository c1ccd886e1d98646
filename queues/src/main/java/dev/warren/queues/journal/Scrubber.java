package dev.warren.queues.journal;

import dev.warren.queues.state.Compaction;
import dev.warren.queues.state.ErasedCopies;
import dev.warren.queues.state.Erasure;
import dev.warren.queues.state.Erasures;
import dev.warren.queues.state.ShardState;
import dev.warren.storage.Journal;
import dev.warren.storage.Segments;
import dev.warren.storage.TagSearch;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Removes erased messages from the files of one replica of a shard. Nothing is overwritten: a
 * segment that holds one is emptied by compaction, and deleted after the next checkpoint.
 */
public final class Scrubber {
  private final String shard;
  private final Journal journal;
  private final CommitLog log;
  private final ShardState state;
  private final DiskSpace disk;
  private final Set<Integer> emptied = new HashSet<>();
  private @Nullable TagSearch search;

  /** The number of the last erasure that the search is for. */
  private long upTo;

  private volatile ScrubProgress report;

  public Scrubber(String shard, Journal journal, CommitLog log, ShardState state, DiskSpace disk) {
    this.shard = shard;
    this.journal = journal;
    this.log = log;
    this.state = state;
    this.disk = disk;
    this.report =
        new ScrubProgress(shard, state.erasures().isTagged(), state.erasures().scrubbed());
  }

  /** Any thread may call this. */
  public ScrubProgress report() {
    return report;
  }

  /** Returns whether there is more to do. No group of commands may be open. */
  public boolean step() {
    Erasures erasures = state.erasures();
    if (search == null && erasures.scrubbed() < erasures.count()) {
      upTo = erasures.count();
      List<Erasure> swept = state.sweeps().unscrubbed();
      search =
          journal.search(
              erasures.unscrubbedTags(swept.size()),
              swept.isEmpty() ? null : new ErasedCopies(swept, state));
    }
    Set<Integer> found = search == null ? null : search.poll();
    if (found != null && removeAll(found)) {
      erasures.scrubbedUpTo(upTo);
      emptied.clear();
      search = null;
    }
    if (report.upTo() != erasures.scrubbed() || report.tagged() != erasures.isTagged()) {
      report = new ScrubProgress(shard, erasures.isTagged(), erasures.scrubbed());
    }
    return erasures.scrubbed() < erasures.count();
  }

  /** Empties one segment at a time, so that traffic goes on. Returns whether all are deleted. */
  private boolean removeAll(Set<Integer> found) {
    Segments segments = journal.segments();
    for (int segment : found) {
      if (segments.has(segment) && !emptied.contains(segment)) {
        found.forEach(journal::rollSegment);
        // A body counts once for each queue that holds it, and is copied once.
        if (log.release(segment)
            && disk.take(
                Math.min(segments.liveBytes(segment), ShardSizes.DEFAULT.segmentBytes()))) {
          Compaction.empty(segment, journal, state);
          journal.endGroup();
          emptied.add(segment);
        }
        return false;
      }
    }
    return found.isEmpty()
        || (found.stream().noneMatch(segments::has) && !journal.isCheckpointing());
  }
}
