package dev.warren.broker.standby;

import dev.warren.broker.topology.Queue;
import dev.warren.concurrent.Futures;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.FeedCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Keeps the queues that share a shard at the primary and a shard here alike. It asks the one for
 * batches, several at a time, and hands them to the other. Whatever goes wrong, it begins again
 * from the cursors that the standby has stored.
 */
final class Feed {
  private static final int WINDOW = 16;
  private static final long QUIET_INTERVAL_MS = 100;
  private static final long BUSY_INTERVAL_MS = 20;
  private static final int BUSY_ABOVE_BYTES = 128 << 10;
  private static final long RETRY_MS = 200;

  record Ends(String source, String target) {}

  final Ends ends;
  Moment whole = Moment.NEVER;

  /** When it last asked for a whole batch that a paused primary gave with no letter under way. */
  long settledMs;

  /** How many erasures the shard here had had by {@link #whole}. */
  long erasures;

  String error = "";

  private final Site site;
  private final SiteConnection primary;
  private final ShardCalls shards;
  private final String name;
  private Set<Queue> queues = Set.of();
  private Run run = new Run();
  private long notBeforeMs;

  /** What is known since the feed last began. */
  private static final class Run {
    final long id = QueueDefinition.newId();
    final List<Long> joining = new ArrayList<>();
    final List<FeedCursor> cursors = new ArrayList<>();
    long nextExport;
    long nextImport;
    boolean awaitsCursors;

    /** Only the batches from this number on have all of its queues. */
    long completeFrom = Long.MAX_VALUE;

    int underWay;
    long askedMs;
    long intervalMs;
  }

  Feed(Site site, SiteConnection primary, ShardCalls shards, Ends ends) {
    this.site = site;
    this.primary = primary;
    this.shards = shards;
    this.ends = ends;
    this.name = site.role().name() + " " + ends;
  }

  void setQueues(Set<Queue> now) {
    Set<Long> formerIds = queues.stream().map(Queue::id).collect(Collectors.toSet());
    List<Long> added =
        now.stream().filter(queue -> !queues.contains(queue)).map(Queue::id).toList();
    queues = now;
    if (added.stream().anyMatch(formerIds::contains)) {
      // The queue was removed here and made again, so the batches under way do not fit it.
      restart("");
    } else {
      join(added);
    }
  }

  private void join(List<Long> ids) {
    if (!ids.isEmpty()) {
      run.joining.addAll(ids);
      run.completeFrom = Long.MAX_VALUE;
      whole = Moment.NEVER;
    }
  }

  private void restart(String why) {
    error = why;
    run = new Run();
    notBeforeMs = site.nowMs() + RETRY_MS;
    join(queues.stream().map(Queue::id).toList());
  }

  /** Whether it has much to fetch, or does not know yet. */
  boolean isBusy() {
    return run.intervalMs < QUIET_INTERVAL_MS;
  }

  void advance(int batchBytes) {
    long nowMs = site.nowMs();
    if (nowMs < notBeforeMs && nowMs >= notBeforeMs - RETRY_MS) {
      return;
    } else if (!run.joining.isEmpty() && !run.awaitsCursors) {
      findCursors(run);
    }
    boolean begun = run.nextExport > 0 || !run.cursors.isEmpty();
    if (begun && run.underWay < WINDOW && Math.abs(nowMs - run.askedMs) >= run.intervalMs) {
      export(run, batchBytes, nowMs);
    }
  }

  private void findCursors(Run current) {
    List<Long> ids = List.copyOf(current.joining);
    current.joining.clear();
    current.awaitsCursors = true;
    Request.FeedStep step = new Request.FeedStep(name, current.id, current.nextImport++);
    expect(
        current,
        shards.ask(ends.target, ticket -> new Request.FindCursors(ticket, step, ids)),
        Event.Cursors.class,
        found -> {
          current.awaitsCursors = false;
          current.cursors.addAll(found.cursors());
          current.completeFrom = current.joining.isEmpty() ? current.nextExport : Long.MAX_VALUE;
          current.intervalMs = 0;
        });
  }

  private void export(Run current, int batchBytes, long nowMs) {
    Request.FeedStep step = new Request.FeedStep(name, current.id, current.nextExport++);
    var request = new Request.Export(0, step, List.copyOf(current.cursors), 0, batchBytes);
    current.cursors.clear();
    current.underWay++;
    current.askedMs = nowMs;
    current.intervalMs = Math.max(current.intervalMs, step.number() == 0 ? BUSY_INTERVAL_MS : 0);
    expect(
        current,
        primary.askShard(ends.source, request),
        Event.Exported.class,
        exported -> {
          current.intervalMs =
              !exported.whole()
                  ? 0
                  : exported.batch().length() > BUSY_ABOVE_BYTES
                      ? BUSY_INTERVAL_MS
                      : QUIET_INTERVAL_MS;
          apply(current, exported, step.number(), nowMs);
        });
  }

  private void apply(Run current, Event.Exported exported, long number, long askedMs) {
    Request.FeedStep step = new Request.FeedStep(name, current.id, current.nextImport++);
    expect(
        current,
        shards.ask(ends.target, ticket -> new Request.Import(ticket, step, exported.batch())),
        Event.Imported.class,
        imported -> {
          current.underWay--;
          error = "";
          if (!imported.taken()) {
            restart("the standby's disk is full");
          } else if (exported.whole() && number >= current.completeFrom) {
            whole = new Moment(askedMs, exported.atMs());
            erasures = imported.erasures();
            settledMs = exported.settled() ? askedMs : 0;
          }
        });
  }

  private <T extends Event.Answer> void expect(
      Run current, CompletableFuture<Event.Answer> asked, Class<T> type, Consumer<T> then) {
    Futures.whenDone(
        asked,
        (answer, failure) -> {
          if (current.equals(run)) {
            if (failure == null && type.isInstance(answer)) {
              then.accept(type.cast(answer));
            } else {
              restart(failure == null ? "" : StandbyFailure.reasonOf(failure));
            }
          }
        });
  }

  /** Ignores the answers that are still to come. */
  void stop() {
    run = new Run();
  }
}
