package dev.warren.broker.standby;

import dev.warren.broker.topology.Queue;
import dev.warren.concurrent.Futures;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.request.Event;
import dev.warren.queues.request.Request;
import dev.warren.queues.state.FeedCursor;
import dev.warren.queues.state.Transit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;

/**
 * Keeps the queues that share a shard at the primary and a shard here alike. It asks the one for
 * batches, several at a time, and hands them to the other. Whatever goes wrong, it begins again
 * from the cursors that the standby has stored.
 */
final class Feed {
  private static final int WINDOW = 16;
  private static final int MAX_HELD = 1_000;
  private static final long QUIET_INTERVAL_MS = 100;
  static final long BUSY_INTERVAL_MS = 20;
  private static final int BUSY_ABOVE_BYTES = 128 << 10;
  private static final long RETRY_MS = 200;

  /** A feed that came and went with each short-lived queue would break every {@link Round}. */
  private static final long KEPT_EMPTY_MS = 10_000;

  private static final Transit NOTHING_KNOWN = new Transit(false, false, false);

  record Ends(String source, String target) {}

  final Ends ends;

  /** It has the messages that its queues had at this moment, but may have put off removals. */
  Moment received = Moment.NEVER;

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
  private final Runnable onSetBack;
  private Map<Long, Queue> queues = Map.of();
  private long emptiedMs;
  private Run run = new Run();
  private long notBeforeMs;

  /** How far a run has come: its last import, and how often it may have missed a message. */
  record Mark(long run, long imported, long misses) {}

  /** An import that awaits its release, and what the feed had received before it. */
  private record Held(long number, Moment before) {}

  /** What is known since the feed last began. */
  private static final class Run {
    final long id = QueueDefinition.newId();

    /** The queues that no batch has had yet, each with a moment at which it did not exist. */
    final Map<Long, Moment> lacking = new HashMap<>();

    /** Those of them whose cursors must be found. */
    final Set<Long> joining = new LinkedHashSet<>();

    final List<FeedCursor> cursors = new ArrayList<>();
    final Deque<Held> held = new ArrayDeque<>();
    Transit transit = NOTHING_KNOWN;
    long watch;
    long misses;
    long imported;
    long released;
    long nextExport;
    long nextImport;
    boolean awaitsCursors;

    boolean hasCursors;

    int underWay;
    long askedMs;
    long intervalMs;
  }

  /** {@code onSetBack} is run if the primary has lost what it has sent. */
  Feed(Site site, SiteConnection primary, ShardCalls shards, Ends ends, Runnable onSetBack) {
    this.onSetBack = onSetBack;
    this.site = site;
    this.primary = primary;
    this.shards = shards;
    this.ends = ends;
    this.name = site.role().name() + " " + ends;
  }

  /**
   * Takes the queues that it is to follow from now on.
   *
   * @param beforeDeclared gives a moment at which a queue did not exist yet
   */
  void setQueues(
      Map<Long, Queue> now, LongPredicate isAtPrimary, LongFunction<Moment> beforeDeclared) {
    Map<Long, Queue> former = queues;
    queues = now;
    // The batches do not fit a queue that has moved, or was removed here and made again.
    boolean misfit =
        former.values().stream()
            .anyMatch(queue -> !queue.equals(now.get(queue.id())) && isAtPrimary.test(queue.id()));
    if (now.isEmpty() && !former.isEmpty()) {
      emptiedMs = misfit ? 0 : site.nowMs();
    }
    if (misfit) {
      restart("");
    } else {
      run.lacking.keySet().retainAll(now.keySet());
      run.joining.retainAll(now.keySet());
      now.keySet().stream()
          .filter(id -> !former.containsKey(id))
          .forEach(id -> join(id, beforeDeclared.apply(id)));
    }
  }

  private void join(long queueId, Moment before) {
    run.lacking.put(queueId, before);
    run.joining.add(queueId);
    whole = whole.earlier(before);
    received = received.earlier(before);
  }

  private void restart(String why) {
    error = why;
    run = new Run();
    notBeforeMs = site.nowMs() + RETRY_MS;
    queues.keySet().forEach(id -> join(id, Moment.NEVER));
  }

  boolean follows(long queueId) {
    return queues.containsKey(queueId);
  }

  boolean isNeedless() {
    return queues.isEmpty() && Math.abs(site.nowMs() - emptiedMs) > KEPT_EMPTY_MS;
  }

  /** Whether it has much to fetch, or does not know yet. */
  boolean isBusy() {
    return run.intervalMs < QUIET_INTERVAL_MS;
  }

  /** The watch is that of the {@link Round} under way, or zero. */
  void advance(int batchBytes, long watch) {
    long nowMs = site.nowMs();
    if (nowMs < notBeforeMs && nowMs >= notBeforeMs - RETRY_MS) {
      return;
    } else if ((!run.hasCursors || !run.joining.isEmpty()) && !run.awaitsCursors) {
      findCursors(run);
    }
    long intervalMs = watch == 0 ? run.intervalMs : Math.min(run.intervalMs, BUSY_INTERVAL_MS);
    if (run.hasCursors && run.underWay < WINDOW && Math.abs(nowMs - run.askedMs) >= intervalMs) {
      export(run, batchBytes, watch, nowMs);
    }
  }

  /** Whether the primary notes for it what passes through its queues. */
  boolean hasBegun() {
    return run.imported > 0;
  }

  boolean awaitsRelease() {
    return !run.held.isEmpty() && run.held.getLast().number > run.released;
  }

  Mark mark() {
    return new Mark(run.id, run.imported, run.misses);
  }

  boolean isUnbrokenSince(Mark mark) {
    return mark.run == run.id && mark.misses == run.misses;
  }

  Transit transitIn(long watch) {
    return run.watch == watch ? run.transit : NOTHING_KNOWN;
  }

  void release(Mark mark) {
    Run current = run;
    if (!current.held.isEmpty() && current.held.getFirst().number <= mark.imported) {
      current.released = mark.imported;
      load(
          current,
          step ->
              shards.ask(ends.target, ticket -> new Request.Release(ticket, step, mark.imported)),
          imported -> {
            current.held.removeIf(each -> each.number <= mark.imported);
            noteWhole(current);
          });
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
          boolean samePrimary = new SiteNotes(site).get(SiteNotes.WHOLE_TERM) == site.role().term();
          found
              .cursors()
              .forEach(
                  cursor -> current.cursors.add(samePrimary ? cursor.asFromThisPrimary() : cursor));
          current.hasCursors = true;
          current.intervalMs = 0;
        });
  }

  private void export(Run current, int batchBytes, long watch, long nowMs) {
    Request.FeedStep step = new Request.FeedStep(name, current.id, current.nextExport++);
    var request = new Request.Export(0, step, List.copyOf(current.cursors), 0, batchBytes, watch);
    current.cursors.clear();
    current.underWay++;
    current.askedMs = nowMs;
    current.intervalMs = Math.max(current.intervalMs, step.number() == 0 ? BUSY_INTERVAL_MS : 0);
    expect(
        current,
        primary
            .askShard(ends.source, request)
            .thenApply(
                answer -> {
                  if (answer instanceof Event.Cursors && current.equals(run)) {
                    onSetBack.run();
                  }
                  return answer;
                }),
        Event.Exported.class,
        exported -> {
          current.intervalMs =
              !exported.whole()
                  ? 0
                  : exported.batch().length() > BUSY_ABOVE_BYTES
                      ? BUSY_INTERVAL_MS
                      : QUIET_INTERVAL_MS;
          apply(current, exported, request, nowMs);
        });
  }

  private void apply(Run current, Event.Exported exported, Request.Export request, long askedMs) {
    long number = current.nextImport;
    load(
        current,
        step ->
            shards.ask(ends.target, ticket -> new Request.Import(ticket, step, exported.batch())),
        imported -> {
          current.underWay--;
          current.imported = number;
          current.watch = request.watch();
          current.transit = exported.transit();
          current.misses += exported.transit().missed() ? 1 : 0;
          if (imported.held() || exported.transit().missed()) {
            hold(current, number);
          }
          noteAdded(current, request.added(), Set.copyOf(exported.absent()));
          if (exported.whole()) {
            received =
                current.lacking.values().stream()
                    .reduce(new Moment(askedMs, exported.atMs()), Moment::earlier);
            settledMs =
                exported.settled() && current.held.isEmpty() && current.lacking.isEmpty()
                    ? askedMs
                    : 0;
            noteWhole(current);
          }
        });
  }

  /** It asks again for an absent queue, until the topology says what has become of that. */
  private static void noteAdded(Run current, List<FeedCursor> added, Set<Long> absent) {
    for (FeedCursor cursor : added) {
      if (!absent.contains(cursor.queueId())) {
        current.lacking.remove(cursor.queueId());
      } else if (current.lacking.containsKey(cursor.queueId())) {
        current.joining.add(cursor.queueId());
      }
    }
  }

  private void hold(Run current, long number) {
    // A round takes far fewer batches, so these only pile up while none can end.
    Moment before = current.held.size() < MAX_HELD ? received : current.held.removeLast().before;
    current.held.add(new Held(number, before));
  }

  private void noteWhole(Run current) {
    whole = current.held.isEmpty() ? received : received.earlier(current.held.getFirst().before);
  }

  private void load(
      Run current,
      Function<Request.FeedStep, CompletableFuture<Event.Answer>> ask,
      Consumer<Event.Imported> then) {
    expect(
        current,
        ask.apply(new Request.FeedStep(name, current.id, current.nextImport++)),
        Event.Imported.class,
        imported -> {
          if (imported.taken()) {
            error = "";
            erasures = imported.erasures();
            then.accept(imported);
          } else {
            restart("the standby's disk is full");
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
