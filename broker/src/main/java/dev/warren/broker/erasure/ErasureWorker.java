package dev.warren.broker.erasure;

import dev.warren.broker.node.Nodes;
import dev.warren.broker.session.Services;
import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.ErasureRecord;
import dev.warren.broker.topology.ErasureRecords;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.SiteRole;
import dev.warren.broker.topology.TopologyListener;
import dev.warren.concurrent.Futures;
import dev.warren.concurrent.UntilStopped;
import dev.warren.queues.journal.ScrubProgress;
import dev.warren.queues.state.Erasure;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Does this node's part of every running erasure, and notes it in the topology. No node is in
 * charge: each finds its work there, also after it has been away, and any of them marks an erasure
 * as done once no part is missing. It sleeps while none is running.
 */
final class ErasureWorker implements TopologyListener {
  private static final Logger LOG = LoggerFactory.getLogger(ErasureWorker.class);
  private static final long BUSY_TICK_MS = 50;
  private static final long IDLE_TICK_MS = 1_000;
  private static final int ERASURES_PER_SWEEP = 256;

  /** After this long, whoever began an erasure or a dry run no longer attends to it. */
  private static final long ABANDONED_MS = 60_000;

  private static final int KEPT_RECEIPTS = 10_000;

  private record Call(long erasureId, String place) {}

  private final Services services;
  private final ErasureRecords records;
  private final Nodes nodes;
  private final Map<String, ErasureService.Place> places;
  private final Predicate<ErasureRecord> isComplete;
  private final ScheduledExecutorService thread;
  private final AtomicBoolean woken = new AtomicBoolean();
  private final List<NodeSweep> sweeps = new ArrayList<>();
  private final Set<Long> sweptAsStandby = new HashSet<>();
  private final Set<Call> calls = new HashSet<>();
  private final Map<Call, Long> answers = new HashMap<>();
  private @Nullable Future<?> nextTick;
  private boolean committing;

  ErasureWorker(
      Services services,
      Map<String, ErasureService.Place> places,
      Predicate<ErasureRecord> isComplete,
      ScheduledExecutorService thread) {
    this.services = services;
    this.records = services.topology().erasures();
    this.nodes = services.runtime().nodes();
    this.places = places;
    this.isComplete = isComplete;
    this.thread = thread;
  }

  @Override
  public void erasuresChanged() {
    if (woken.compareAndSet(false, true)) {
      new UntilStopped(thread).execute(() -> tickAfter(0));
    }
  }

  private void tickAfter(long delayMs) {
    if (nextTick != null) {
      nextTick.cancel(false);
    }
    if (!thread.isShutdown()) {
      nextTick =
          thread.schedule(
              () ->
                  Futures.logFailure(
                      CompletableFuture.runAsync(this::tick, Runnable::run),
                      "go on with an erasure"),
              delayMs,
              TimeUnit.MILLISECONDS);
    }
  }

  private void tick() {
    woken.set(false);
    List<ErasureRecord> running = records.running();
    try {
      if (services.topology().role().isStandby()) {
        sweepWhatIsKept();
      } else if (!committing && services.topology().role().serves()) {
        commit(advance(running));
      }
    } finally {
      if (!running.isEmpty()
          || records.all().stream().anyMatch(record -> record.erasure().dryRun())) {
        tickAfter(sweeps.isEmpty() ? IDLE_TICK_MS : BUSY_TICK_MS);
      }
    }
  }

  /**
   * A standby notes nothing, and sweeps for the running erasures as it follows them. But its kept
   * queues and a former primary's trail may have what was erased while the sites were apart.
   */
  private void sweepWhatIsKept() {
    Map<Boolean, List<Long>> byKept =
        services.topology().queues().stream()
            .collect(
                Collectors.partitioningBy(
                    queue -> SiteRole.isKept(queue.name()),
                    Collectors.mapping(Queue::id, Collectors.toList())));
    if (Objects.requireNonNull(byKept.get(true)).isEmpty()
        && services.topology().role().term() <= 1) {
      return;
    }
    sweptAsStandby.removeIf(id -> records.get(id) == null);
    List<Erasure> due = new ArrayList<>();
    for (ErasureRecord record : records.all()) {
      if (record.isDone()
          && !record.erasure().dryRun()
          && sweptAsStandby.add(record.erasure().id())) {
        due.add(record.erasure().asAnother(record.erasure().id()));
      }
    }
    for (NodeSweep sweep : sweepsFor(due, Objects.requireNonNull(byKept.get(false)))) {
      sweep.isSwept(nodes.scrubbed());
    }
  }

  private List<NodeSweep> sweepsFor(List<Erasure> due, List<Long> exceptQueues) {
    List<NodeSweep> made = new ArrayList<>();
    for (int at = 0; at < due.size(); at += ERASURES_PER_SWEEP) {
      made.add(
          new NodeSweep(
              due.subList(at, Math.min(due.size(), at + ERASURES_PER_SWEEP)),
              exceptQueues,
              services,
              new UntilStopped(thread)));
    }
    return made;
  }

  private void commit(List<Change> changes) {
    if (!changes.isEmpty()) {
      committing = true;
      Futures.whenDoneOn(
          thread,
          services.topologyLog().commit(changes),
          (done, failure) -> {
            committing = false;
            tickAfter(failure == null ? 0 : IDLE_TICK_MS);
          });
    }
  }

  /** Returns what is to be noted. It is found again if its commit fails. */
  private List<Change> advance(List<ErasureRecord> running) {
    List<Change> changes = new ArrayList<>();
    long nowMs = records.keys().publishTime(services.clock().millis());
    beginSweeps(running);
    sweeps.removeIf(sweep -> follow(sweep, changes));
    for (ErasureRecord record : running) {
      if (!record.settled()) {
        if (nowMs - record.erasure().cutoffMs() > ABANDONED_MS) {
          changes.add(new Change.PutErasure(ErasureRecord.of(record.erasure(), record.user())));
        }
      } else if (isComplete.test(record)) {
        changes.add(record.finishing(nowMs));
      } else if (!lacks(record, ErasureRecord.FILES)) {
        places.forEach((name, place) -> call(record, name, place, changes));
      }
    }
    calls.removeIf(call -> !lacks(records.get(call.erasureId), call.place));
    answers.keySet().retainAll(calls);
    forgetOld(nowMs, running.size(), changes);
    return changes;
  }

  private boolean lacks(@Nullable ErasureRecord record, String place) {
    return record != null && !record.isDone() && record.part(nodes.self(), place) == null;
  }

  /** A new sweep never waits for an older one, which a shard without a leader may hold up. */
  private void beginSweeps(List<ErasureRecord> running) {
    Set<Erasure> begun =
        sweeps.stream().flatMap(sweep -> sweep.erasures.stream()).collect(Collectors.toSet());
    List<Erasure> due =
        running.stream()
            .filter(record -> record.settled() && lacks(record, ErasureRecord.FILES))
            .map(ErasureRecord::erasure)
            .filter(erasure -> !begun.contains(erasure))
            .toList();
    sweeps.addAll(sweepsFor(due, List.of()));
  }

  /** Returns whether nothing of this sweep is left to note. */
  private boolean follow(NodeSweep sweep, List<Change> changes) {
    List<ScrubProgress> copies = nodes.scrubbed();
    boolean swept = sweep.isSwept(copies);
    boolean scrubbed = swept && sweep.isScrubbed(copies);
    boolean over = true;
    for (Erasure erasure : sweep.erasures) {
      ErasureRecord record = records.get(erasure.id());
      if (record != null && lacks(record, ErasureRecord.FILES)) {
        over = false;
        if (swept && lacks(record, ErasureRecord.QUEUES)) {
          changes.add(noting(record, ErasureRecord.QUEUES, sweep.countsOf(erasure)));
        }
        if (scrubbed) {
          changes.add(noting(record, ErasureRecord.FILES, List.of()));
        }
      }
    }
    return over;
  }

  private Change noting(ErasureRecord record, String place, List<ErasureRecord.Count> counts) {
    return record.noting(new ErasureRecord.Part(nodes.self(), place, false, counts));
  }

  private void call(
      ErasureRecord record, String name, ErasureService.Place place, List<Change> changes) {
    if (!lacks(record, name)) {
      return;
    }
    Call call = new Call(record.erasure().id(), name);
    Long found = answers.get(call);
    if (found != null) {
      changes.add(
          noting(
              record,
              name,
              found == 0
                  ? List.of()
                  : List.of(new ErasureRecord.Count(nodes.self(), name, "", found))));
    } else if (calls.add(call)) {
      Futures.whenDoneOn(
          thread,
          CompletableFuture.completedFuture(record.erasure()).thenCompose(place::erase),
          (count, failure) -> {
            if (failure == null) {
              answers.put(call, count);
              tickAfter(0);
            } else {
              LOG.warn(
                  "Erasure {} could not be done in {}, and is tried again: {}",
                  record.erasure().name(),
                  name,
                  failure.toString());
              Futures.after(thread, IDLE_TICK_MS, () -> calls.remove(call));
            }
          });
    }
  }

  private void forgetOld(long nowMs, int running, List<Change> changes) {
    Stream<ErasureRecord> dryRuns =
        records.all().stream()
            .filter(
                record ->
                    record.erasure().dryRun()
                        && Math.abs(nowMs - record.erasure().cutoffMs()) > ABANDONED_MS);
    int excess = records.all().size() - KEPT_RECEIPTS - running;
    Stream<ErasureRecord> oldest =
        excess <= 0
            ? Stream.empty()
            : records.all().stream()
                .filter(ErasureRecord::isDone)
                .sorted(Comparator.comparingLong(ErasureRecord::finishedMs))
                .limit(excess);
    Stream.concat(dryRuns, oldest)
        .forEach(record -> changes.add(new Change.RemoveErasure(record.erasure().id())));
  }
}
