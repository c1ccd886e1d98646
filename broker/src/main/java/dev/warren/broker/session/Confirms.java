package dev.warren.broker.session;

import dev.warren.broker.counting.SessionCounts;
import dev.warren.queues.report.Count;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Publisher confirms for one channel. It numbers the publishes, and acks or nacks them in order as
 * the shards' receipts for their batches arrive.
 */
public final class Confirms {
  /** Consecutive publishes of one channel that are also consecutive in one batch. */
  private static final class Run {
    final Confirms owner;
    final long firstPublish;
    final int firstIndex;
    int count = 1;
    boolean done;

    Run(Confirms owner, long firstPublish, int firstIndex) {
      this.owner = owner;
      this.firstPublish = firstPublish;
      this.firstIndex = firstIndex;
    }
  }

  /** The runs of one batch. */
  public static final class Runs {
    private final List<Run> runs = new ArrayList<>(2);

    boolean isEmpty() {
      return runs.isEmpty();
    }

    /** Notes that the channel's latest publish is at this index of the batch. */
    public void add(Confirms owner, int index) {
      Run last = runs.isEmpty() ? null : runs.get(runs.size() - 1);
      if (last != null
          && last.owner == owner
          && last.firstPublish + last.count == owner.published
          && last.firstIndex + last.count == index) {
        last.count++;
      } else {
        Run run = new Run(owner, owner.published, index);
        runs.add(run);
        owner.open.add(run);
      }
    }

    /** Takes the batch's receipt, with the indexes of its refused messages in rising order. */
    public void finish(List<Integer> refusedIndexes) {
      int next = 0;
      for (Run run : runs) {
        for (; next < refusedIndexes.size(); next++) {
          int offset = refusedIndexes.get(next) - run.firstIndex;
          if (offset >= run.count) {
            break;
          } else if (offset >= 0) {
            run.owner.refused.add(run.firstPublish + offset);
          }
        }
        run.done = true;
        run.owner.advanceAtFlush();
      }
    }
  }

  private final SessionContext session;
  private final ChannelListener listener;
  private final SessionCounts.Tally tally;
  private final Deque<Run> open = new ArrayDeque<>();
  private final NavigableSet<Long> refused = new TreeSet<>();
  private final Map<Long, String> violations = new HashMap<>(0);
  private long published;
  private long answered;
  private boolean listed;
  private boolean closed;
  private @Nullable CompletableFuture<Void> allAnswered;

  public Confirms(SessionContext session, ChannelListener listener, SessionCounts.Tally tally) {
    this.tally = tally;
    this.session = session;
    this.listener = listener;
  }

  public void nextPublish() {
    published++;
    tally.add(Count.PUBLISH_TO_CONFIRM, 1);
    advanceAtFlush();
  }

  public void refuseLatest() {
    refused.add(published);
  }

  public void refuseLatest(String violation) {
    refuseLatest();
    violations.put(published, violation);
  }

  private void advanceAtFlush() {
    if (!listed) {
      listed = true;
      session.advanceAtFlush(this);
    }
  }

  /** Answers the publishes that wait for nothing more. */
  public void advance() {
    listed = false;
    while (!open.isEmpty() && open.getFirst().done) {
      open.removeFirst();
    }
    long upTo = open.isEmpty() ? published : open.getFirst().firstPublish - 1;
    while (!closed && answered < upTo) {
      long nextRefused = refused.isEmpty() ? Long.MAX_VALUE : refused.first();
      if (nextRefused == answered + 1) {
        refused.remove(nextRefused);
        String violation = violations.remove(++answered);
        if (violation != null) {
          listener.violated(answered, violation);
        }
        listener.refused(answered);
      } else {
        long first = answered + 1;
        answered = Math.min(upTo, nextRefused - 1);
        tally.add(Count.CONFIRM, answered - first + 1);
        listener.confirmed(first, answered);
      }
    }
    if (allAnswered != null && unanswered() == 0) {
      allAnswered.complete(null);
    }
  }

  /** Completes once every publish is answered. Call it only when the channel publishes no more. */
  public CompletableFuture<Void> allAnswered() {
    if (allAnswered == null) {
      allAnswered = new CompletableFuture<>();
    }
    return allAnswered;
  }

  public long unanswered() {
    return published - answered;
  }

  public void close() {
    advance();
    closed = true;
  }
}
