package dev.warren.broker.standby;

import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.ErasureRecord;
import dev.warren.broker.topology.Parameter;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.SiteRole;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.TopologyDescription;
import dev.warren.broker.topology.TopologyDiff;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.definition.QueueType;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Makes a standby's topology match the primary's. Queues keep their ids, and get shards of this
 * site.
 */
final class TopologyCopy {
  private static final int CHANGES_PER_COMMIT = 1_000;

  /** Each kind needs only those before it. Any other comes last. */
  private static final List<Class<?>> ORDER =
      List.of(
          Change.PutUser.class,
          Change.PutVhost.class,
          Change.PutPolicy.class,
          Change.AddExchange.class,
          Change.AddQueue.class,
          Change.PutMeshPeer.class);

  private static final int FIRST_PLACED = ORDER.indexOf(Change.AddExchange.class);

  private final Site site;
  private final Function<List<Change>, CompletableFuture<Void>> commit;
  private final Set<Change> wanted = new LinkedHashSet<>();

  /** The shard here for each shard of the primary and number of copies. */
  private final Map<List<Object>, String> targets = new HashMap<>();

  private final Set<Long> lingering = new HashSet<>();
  private final Set<Long> released = new HashSet<>();
  private boolean wantedChanged = true;
  private long matchedVersion = -1;

  TopologyCopy(Site site, Function<List<Change>, CompletableFuture<Void>> commit) {
    this.site = site;
    this.commit = commit;
  }

  /** Returns the changes that build a topology, without those that are a site's own. */
  static Set<Change> shared(Topology topology) {
    Set<Change> changes = new LinkedHashSet<>();
    TopologyDescription.of(topology).forEach(change -> changes.add(withoutProgress(change)));
    changes.removeIf(change -> isOwn(topology, change));
    return changes;
  }

  /** A standby that is promoted during an erasure must do all of it again, on its own nodes. */
  private static Change withoutProgress(Change change) {
    if (change instanceof Change.PutErasure put && !put.record().isDone()) {
      ErasureRecord record = put.record();
      return new Change.PutErasure(
          new ErasureRecord(record.erasure(), record.settled(), record.user(), 0, List.of()));
    }
    return change;
  }

  private static boolean isOwn(Topology topology, Change change) {
    if (change instanceof Change.AddQueue add) {
      return SiteRole.isKept(add.queue().name());
    } else if (change instanceof Change.AddBinding add) {
      return add.binding().toQueue() && SiteRole.isKept(add.binding().destination());
    } else if (change instanceof Change.PutParameter put) {
      return put.parameter().vhost().equals(Parameter.GLOBAL)
          && Set.of(SiteNotes.COMPONENT, KeptDefinitions.COMPONENT)
              .contains(put.parameter().component());
    } else if (change instanceof Change.PauseQueue pause) {
      Queue queue = topology.queue(pause.id());
      return queue == null
          || SiteRole.isKept(queue.name())
          || !queue.definition().outlivesRestart();
    }
    return change instanceof Change.SetRole;
  }

  void take(SiteMessage.Described described) {
    if (described.complete()) {
      wanted.clear();
      wantedChanged = true;
    }
    described.removed().forEach(wanted::remove);
    wanted.addAll(described.added());
    wantedChanged |= !described.added().isEmpty() || !described.removed().isEmpty();
  }

  /** The primary's queues, on its own shards. */
  List<QueueDefinition> queues() {
    return wanted.stream().flatMap(Change::addedQueue).toList();
  }

  /**
   * The queues that the primary has deleted. Their messages may have gone to others first, so they
   * stay until they are released.
   */
  Set<Long> lingering() {
    return lingering;
  }

  void release(Set<Long> queueIds) {
    wantedChanged |= released.addAll(queueIds);
  }

  /** Whether either topology has changed since they were last made to match. */
  boolean isDue() {
    return wantedChanged || matchedVersion != site.topology().version();
  }

  /** Keeps for the operator the declarations that {@link #match} would remove or replace. */
  CompletableFuture<Void> keepOwn() {
    return commitAll(KeptDefinitions.keep(site.topology(), wanted));
  }

  CompletableFuture<Void> match() {
    wantedChanged = false;
    matchedVersion = -1;
    // A removal may take more with it, such as an auto-delete exchange, so it looks a second time.
    return pass()
        .thenCompose(changed -> changed ? pass() : CompletableFuture.completedFuture(false))
        .thenAccept(changed -> matchedVersion = site.topology().version());
  }

  /** Completes with whether anything differed. */
  private CompletableFuture<Boolean> pass() {
    List<Change> present = shared(site.topology()).stream().map(TopologyCopy::unplaced).toList();
    Set<Change> has = new HashSet<>(present);
    List<Change> first = new ArrayList<>();
    List<Change> last = new ArrayList<>();
    for (Change removal : TopologyDiff.removals(present, withLingering(present))) {
      if (!dropsKeptQueues(removal)) {
        (removal instanceof Change.RemoveBinding ? last : first).add(removal);
      }
    }
    List<Change> missing =
        wanted.stream()
            .filter(change -> !has.contains(unplaced(change)))
            .sorted(Comparator.comparingInt(TopologyCopy::rank))
            .toList();
    missing.stream().filter(change -> rank(change) < FIRST_PLACED).forEach(first::add);
    // Policies say how many copies a queue gets, so they must be in force before it is placed.
    return commitAll(first)
        .thenCompose(
            done ->
                commitAll(
                    Stream.concat(
                            missing.stream()
                                .filter(change -> rank(change) >= FIRST_PLACED)
                                .flatMap(this::localized),
                            last.stream())
                        .toList()))
        .thenApply(done -> !(first.isEmpty() && last.isEmpty() && missing.isEmpty()));
  }

  private List<Change> withLingering(List<Change> present) {
    Set<Object> names = new HashSet<>();
    wanted.forEach(change -> names.add(nameOf(change)));
    released.removeIf(id -> site.topology().queue(id) == null);
    lingering.clear();
    List<Change> staying = new ArrayList<>(wanted);
    for (Change change : present) {
      QueueDefinition queue = Change.addedQueue(change).findAny().orElse(null);
      if (queue != null
          && queue.outlivesRestart()
          && queue.type() != QueueType.STREAM
          && !released.contains(queue.id())
          && !names.contains(nameOf(change))) {
        lingering.add(queue.id());
        staying.add(change);
      }
    }
    return staying;
  }

  /** Two declarations with the same result cannot both be in force. */
  private static Object nameOf(Change change) {
    if (change instanceof Change.AddQueue add) {
      return List.of("queue", add.queue().vhost(), add.queue().name());
    }
    return change instanceof Change.AddExchange add
        ? List.of("exchange", add.exchange().vhost(), add.exchange().name())
        : List.of();
  }

  private boolean dropsKeptQueues(Change removal) {
    VirtualHost vhost =
        removal instanceof Change.RemoveVhost remove ? site.topology().vhost(remove.vhost()) : null;
    return vhost != null && vhost.queues().stream().map(Queue::name).anyMatch(SiteRole::isKept);
  }

  private static int rank(Change change) {
    int index = ORDER.indexOf(change.getClass());
    return index < 0 ? ORDER.size() : index;
  }

  private static Change unplaced(Change change) {
    return withQueue(change, queue -> queue.on(""));
  }

  private static Change withQueue(Change change, UnaryOperator<QueueDefinition> place) {
    if (change instanceof Change.AddQueue add) {
      return new Change.AddQueue(place.apply(add.queue()));
    }
    return change instanceof Change.AddExchange add && add.hiddenQueue() != null
        ? new Change.AddExchange(add.exchange(), place.apply(add.hiddenQueue()))
        : change;
  }

  private Stream<Change> localized(Change change) {
    if (change instanceof Change.AddQueue add) {
      Queue own = site.topology().queue(add.queue().id());
      if (own != null) {
        return Stream.of(
            new Change.SetQueueArguments(
                own.id(), add.queue().arguments(), own.definition().arguments()));
      }
    } else if (change instanceof Change.PutParameter put
        && put.parameter().component().equals(Parameter.IDENTITY)) {
      // These are set only once, and the standby takes on the primary's.
      return Stream.of(
          new Change.RemoveParameter(
              put.parameter().vhost(), Parameter.IDENTITY, put.parameter().name()),
          change);
    }
    return Stream.of(withQueue(change, this::place));
  }

  /**
   * Queues that share a shard there share one here, so they stay in step and share their bodies.
   */
  private QueueDefinition place(QueueDefinition queue) {
    String chosen = site.shards().place(queue.on("")).shard();
    return queue.on(targets.computeIfAbsent(keyOf(queue.shard(), chosen), first -> chosen));
  }

  void notePlaces(List<Feed.Ends> inUse) {
    targets.clear();
    inUse.forEach(ends -> targets.putIfAbsent(keyOf(ends.source(), ends.target()), ends.target()));
  }

  private List<Object> keyOf(String source, String target) {
    return List.of(source, site.nodes().holders(target).size());
  }

  private CompletableFuture<Void> commitAll(List<Change> changes) {
    CompletableFuture<Void> done = CompletableFuture.completedFuture(null);
    for (int from = 0; from < changes.size(); from += CHANGES_PER_COMMIT) {
      List<Change> part =
          List.copyOf(changes.subList(from, Math.min(changes.size(), from + CHANGES_PER_COMMIT)));
      done = done.thenCompose(before -> commit.apply(part));
    }
    return done;
  }
}
