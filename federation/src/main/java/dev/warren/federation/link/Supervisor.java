package dev.warren.federation.link;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.warren.broker.Broker;
import dev.warren.federation.endpoint.Dialer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Starts and stops this node's runners, to match the links that are wanted. One thread does so. */
final class Supervisor {
  private static final long HANDOVER_SECONDS = 10;

  /**
   * A link that this node has stopped, or is cleaning up after.
   *
   * @param deleted whether it has yet to be cleaned up after, once no node knows it any more
   */
  private record Leaver(Runner runner, CompletableFuture<?> gone, boolean deleted) {}

  final Map<LinkId, Runner> runners = new ConcurrentHashMap<>();

  private final Broker broker;
  private final Supplier<Dialer> dialers;
  private final Map<LinkId, Leaver> leavers = new HashMap<>();
  private final Set<LinkId> paused = new HashSet<>();
  private Set<LinkId> wonLastRound = Set.of();

  Supervisor(Broker broker, Supplier<Dialer> dialers) {
    this.broker = broker;
    this.dialers = dialers;
  }

  boolean isIdle() {
    return runners.isEmpty() && leavers.isEmpty();
  }

  void match(Map<LinkId, Link> wanted, Placement placement, boolean available) {
    for (Runner runner : List.copyOf(runners.values())) {
      LinkId id = runner.link.id();
      Link link = wanted.get(id);
      if (link == null || !available || placement.shouldYield(id)) {
        runners.remove(id);
        leavers.put(id, new Leaver(runner, runner.stop(link == null), link == null));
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
        runner.review();
      }
    }
    startUnplaced(available ? wanted : Map.of(), placement);
    seeOff(wanted, placement);
  }

  /** In a cluster a link must be won twice, since nodes learn of it at slightly different times. */
  private void startUnplaced(Map<LinkId, Link> wanted, Placement placement) {
    Set<LinkId> won = new HashSet<>();
    wanted.forEach(
        (id, link) -> {
          if (!runners.containsKey(id) && placement.shouldStart(id)) {
            won.add(id);
            if (placement.isAlone() || wonLastRound.contains(id)) {
              Leaver former = leavers.remove(id);
              start(link, former == null ? completedFuture(null) : former.runner.stop(false));
            }
          }
        });
    wonLastRound = won;
  }

  private void seeOff(Map<LinkId, Link> wanted, Placement placement) {
    for (Leaver leaver : Map.copyOf(leavers).values()) {
      LinkId id = leaver.runner.link.id();
      if (wanted.containsKey(id) && !leaver.gone.isDone()) {
        // It is back, perhaps on another node, and what it has made must stay.
        leavers.put(id, new Leaver(leaver.runner, leaver.runner.stop(false), false));
      } else if (wanted.containsKey(id) || (!leaver.deleted && leaver.gone.isDone())) {
        leavers.remove(id);
      } else if (leaver.deleted && placement.isCertain() && !placement.isKnownElsewhere(id)) {
        leavers.put(id, new Leaver(leaver.runner, leaver.runner.cleanUp(null), false));
        if (paused.remove(id)) {
          var unused = LinkRecords.setPaused(broker, id, false);
        }
      }
    }
  }

  private void start(Link link, CompletableFuture<?> predecessor) {
    Runner runner = new Runner(link, broker, dialers.get(), predecessor);
    runners.put(link.id(), runner);
    resumeOrPause(runner);
  }

  private void resumeOrPause(Runner runner) {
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
    Runner runner = runners.get(id);
    if (runner != null) {
      resumeOrPause(runner);
    }
    return runner != null;
  }

  CompletableFuture<Void> stopAll() {
    leavers.forEach((id, leaver) -> runners.putIfAbsent(id, leaver.runner));
    return CompletableFuture.allOf(
        runners.values().stream()
            .map(runner -> runner.stop(false))
            .toArray(CompletableFuture<?>[]::new));
  }
}
