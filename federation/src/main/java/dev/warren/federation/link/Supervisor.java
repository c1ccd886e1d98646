package dev.warren.federation.link;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.Broker;
import dev.warren.concurrent.Futures;
import dev.warren.federation.endpoint.Dialer;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Starts and stops this node's {@link LinkRunner}s to match the links that it should run. Used by
 * one thread.
 */
final class Supervisor {
  private static final long HANDOVER_SECONDS = 10;

  /**
   * A link that this node has stopped, or is cleaning up after.
   *
   * @param deleted whether it has yet to be cleaned up after, once no node knows it any more
   */
  private record StoppedLink(LinkRunner runner, CompletableFuture<?> gone, boolean deleted) {}

  final Map<LinkId, LinkRunner> runners = new ConcurrentHashMap<>();

  private final Broker broker;
  private final LinkEvents events;
  private final Supplier<Dialer> dialers;
  private final Supplier<Collection<Link>> known;
  private final Map<LinkId, StoppedLink> stoppedLinks = new HashMap<>();
  private final Set<LinkId> paused = new HashSet<>();
  private Set<LinkId> wonLastRound = Set.of();

  Supervisor(Broker broker, Supplier<Dialer> dialers, Supplier<Collection<Link>> known) {
    this.known = known;
    this.events = new LinkEvents(broker.services().events());
    this.broker = broker;
    this.dialers = dialers;
  }

  boolean isIdle() {
    return runners.isEmpty() && stoppedLinks.isEmpty();
  }

  void reconcile(Map<LinkId, Link> wanted, Placement placement, boolean available) {
    for (LinkRunner runner : List.copyOf(runners.values())) {
      LinkId id = runner.link.id();
      Link link = wanted.get(id);
      if (link == null || !available || placement.shouldYield(id)) {
        runners.remove(id);
        stoppedLinks.put(id, new StoppedLink(runner, runner.stop(link == null), link == null));
      } else if (!link.spec().equals(runner.link.spec())) {
        start(
            link,
            runner
                .cleanUp(link)
                .completeOnTimeout(null, HANDOVER_SECONDS, TimeUnit.SECONDS)
                .thenCompose(done -> runner.stop(false)));
      } else if (LinkRecords.isPaused(broker, id) != paused.contains(id)) {
        resumeOrPause(runner);
      } else {
        runner.updateState();
      }
    }
    startUnplaced(available ? wanted : Map.of(), placement);
    finishStopped(wanted, placement);
    events.update(runners, wanted.keySet());
  }

  /**
   * Starts the links that run nowhere. In a cluster this node must be chosen in two rounds running,
   * since nodes learn of a link at slightly different times.
   */
  private void startUnplaced(Map<LinkId, Link> wanted, Placement placement) {
    Set<LinkId> won = new HashSet<>();
    wanted.forEach(
        (id, link) -> {
          if (!runners.containsKey(id) && placement.shouldStart(id)) {
            won.add(id);
            if (placement.isAlone() || wonLastRound.contains(id)) {
              StoppedLink former = stoppedLinks.remove(id);
              start(link, former == null ? completedFuture(null) : former.runner.stop(false));
            }
          }
        });
    wonLastRound = won;
  }

  private void finishStopped(Map<LinkId, Link> wanted, Placement placement) {
    for (StoppedLink stopped : Map.copyOf(stoppedLinks).values()) {
      LinkId id = stopped.runner.link.id();
      if (wanted.containsKey(id) && !stopped.gone.isDone()) {
        // It is back, perhaps on another node, and what it has made must stay.
        stoppedLinks.put(id, new StoppedLink(stopped.runner, stopped.runner.stop(false), false));
      } else if (wanted.containsKey(id) || (!stopped.deleted && stopped.gone.isDone())) {
        stoppedLinks.remove(id);
      } else if (stopped.deleted && placement.isCertain() && !placement.isKnownElsewhere(id)) {
        paused.remove(id);
        cleanUp(stopped.runner, true);
      }
    }
  }

  private void cleanUp(LinkRunner runner, boolean deleted) {
    runner.forget(deleted);
    stoppedLinks.put(runner.link.id(), new StoppedLink(runner, runner.cleanUp(null), false));
  }

  /** Cleans up after links that have gone while no node ran them, or before it had finished. */
  void sweep(Set<LinkId> withState, Map<LinkId, Link> wanted, Placement placement) {
    for (LinkId id : withState) {
      if (!wanted.containsKey(id) && !stoppedLinks.containsKey(id) && placement.shouldSweep(id)) {
        cleanUp(
            new LinkRunner(new FormerLink(id), broker, dialers.get(), known, completedFuture(null)),
            false);
      }
    }
  }

  /** Completes once the links that are paused or leaving move nothing any more. */
  CompletableFuture<Void> stopped() {
    return Futures.all(
        Stream.concat(
                paused.stream().map(runners::get).filter(Objects::nonNull),
                stoppedLinks.values().stream().map(StoppedLink::runner))
            .map(LinkRunner::halted)
            .toList());
  }

  private void start(Link link, CompletableFuture<?> predecessor) {
    LinkRunner runner = new LinkRunner(link, broker, dialers.get(), known, predecessor);
    runners.put(link.id(), runner);
    resumeOrPause(runner);
  }

  private void resumeOrPause(LinkRunner runner) {
    LinkId id = runner.link.id();
    if (LinkRecords.isPaused(broker, id)) {
      paused.add(id);
      runner.pause();
    } else {
      paused.remove(id);
      runner.restart();
    }
  }

  boolean restart(LinkId id) {
    LinkRunner runner = runners.get(id);
    if (runner != null) {
      resumeOrPause(runner);
    }
    return runner != null;
  }

  CompletableFuture<Void> stopAll() {
    stoppedLinks.forEach((id, stopped) -> runners.putIfAbsent(id, stopped.runner));
    return Futures.all(runners.values().stream().map(runner -> runner.stop(false)).toList());
  }
}
