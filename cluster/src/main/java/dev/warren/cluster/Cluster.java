package dev.warren.cluster;

import dev.warren.broker.Backbone;
import dev.warren.broker.Ground;
import dev.warren.broker.Nodes;
import dev.warren.broker.shard.ShardDirectory;
import dev.warren.broker.topology.TopologyLog;
import dev.warren.cluster.forward.Switchboard;
import dev.warren.cluster.net.Founding;
import dev.warren.cluster.net.Hello;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.Network;
import dev.warren.cluster.net.ShardNames;
import dev.warren.cluster.net.SharedKey;
import dev.warren.cluster.raft.Consensus;
import dev.warren.cluster.topology.Proposer;
import dev.warren.cluster.topology.Roster;
import dev.warren.cluster.topology.TopologyGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A broker's backbone on several nodes: one Raft group for the topology, and a few for queues. */
public final class Cluster implements Backbone {
  private static final Logger LOG = LoggerFactory.getLogger(Cluster.class);
  private static final long TICK_MS = 100;
  private static final long PURGE_INTERVAL_MS = 3_000;
  private static final long FAREWELL_MS = 15_000;

  /** How long a stop waits for each of the things that others have to do for it. */
  private static final long STOP_WAIT_MS = 2_000;

  private final ClusterOptions options;
  private final Ground ground;
  private final Member self;
  private final ExecutorService workers =
      Executors.newCachedThreadPool(new DefaultThreadFactory("warren-cluster-worker", true));
  private final ScheduledExecutorService steward =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "warren-steward"));
  private final Network network;
  private final Consensus consensus;
  private final TopologyGroup topology;
  private final Proposer proposer;
  private final Switchboard switchboard;
  private final Shards shards;
  private final Obstacles obstacles;
  private final GroupKeeper keeper;
  private final Governor governor;
  private final Members members;
  private final AtomicBoolean tickAsked = new AtomicBoolean();

  private boolean whole;
  private long countedAt = -1;
  private int ticksSinceDismissal;

  /** Returns once this node can serve, however long its peers take. */
  public static Cluster join(ClusterOptions options, Ground ground) throws IOException {
    if (options.hasWeakSecret()) {
      LOG.warn(ClusterOptions.WEAK_SECRET);
    }
    Membership membership = Membership.open(ground.directory(), options.name());
    Cluster cluster = new Cluster(options, ground, membership);
    cluster.arrive(membership);
    return cluster;
  }

  private Cluster(ClusterOptions options, Ground ground, Membership membership) throws IOException {
    this.options = options;
    this.ground = ground;
    self = membership.member(options.ownAddress());
    SharedKey key = SharedKey.of(options.secret());
    Founding founding = membership.stored().founding();
    if (founding == null) {
      Hello own =
          Hello.ofNewcomer(
              self, Files.exists(Arrival.ownTopology(ground)), membership.hasFormerData());
      founding = Formation.run(options, own, key, workers, membership);
    }
    membership.join(founding);
    Hello hello = Hello.ofMember(self, founding);
    long boot = membership.stored().boot();
    network = new Network(key, () -> hello, workers);
    consensus =
        new Consensus(self.peerId(), membership.files(), network, workers, ground.onFailure());
    topology =
        new TopologyGroup(
            consensus, founding, self.peerId(), boot, ground.topology(), ground.directory());
    proposer = new Proposer(self.peerId(), boot, topology, network, ground.alarms()::reason);
    switchboard = new Switchboard(network, topology);
    shards = new Shards(self.name(), ground, consensus, topology, proposer, switchboard);
    members = new Members(self.name(), ground, network, topology, proposer, shards);
    obstacles = new Obstacles(self.name(), ground, topology);
    keeper = new GroupKeeper(self, topology, network, shards);
    governor =
        new Governor(
            self.name(), ground.topology(), topology, proposer, network, shards.placement());
    consensus.start(topology, founding.peerIds());
    options.connect(network);
  }

  private void arrive(Membership membership) throws IOException {
    Membership.Stored stored = membership.stored();
    Founding founding = Objects.requireNonNull(stored.founding());
    Patience.await(
        () -> followRoster() || topology.leases.holdsOwn(),
        () -> LOG.warn("Waiting for a majority of the cluster. This node reaches {}", reached()));
    checkNotDismissed();
    Arrival arrival = new Arrival(self.name(), ground, topology, proposer, shards);
    if (founding.seeder().equals(self.name())) {
      arrival.bringOwnData();
    } else {
      Patience.await(
          ground.topology()::isSeeded,
          () -> LOG.warn("Waiting for node {} to supply the first topology", founding.seeder()));
    }
    if (stored.alone()) {
      arrival.giveUpTheLost(stored.groups());
      membership.setAlone(founding, false);
    }
    arrival.dropTransient();
    shards.recoverLocal();
    shards.startGroups(stored.groups());
    obstacles.review();
    proposer.onProgress(this::tickSoon);
    repeat(this::tick, TICK_MS);
    repeat(consensus::purgeLogs, PURGE_INTERVAL_MS);
    LOG.info("Node {} has joined its cluster, and reaches {}", self.name(), reached());
  }

  private String reached() {
    List<String> others =
        topology.roster().members().stream().map(Member::name).filter(network::reaches).toList();
    return others.isEmpty() ? "no other" : String.join(", ", others);
  }

  /** Dials the members that the settings do not list. Returns whether this node is no member. */
  private boolean followRoster() {
    Roster roster = topology.roster();
    for (Member member : roster.members()) {
      if (!member.name().equals(self.name())) {
        InetSocketAddress own = InetSocketAddress.createUnresolved(member.host(), member.port());
        network.dial(member.name(), options.nodes().getOrDefault(member.name(), own));
      }
    }
    roster.dismissed().stream()
        .map(Member::nameOf)
        .filter(node -> roster.seat(node) == null)
        .forEach(network::forget);
    return roster.dismissed().contains(self.peerId());
  }

  private void checkNotDismissed() throws IOException {
    if (followRoster()) {
      throw new IOException(
          "node %s was removed from its cluster. To join again, it needs an empty data directory"
              .formatted(self.name()));
    }
  }

  private void repeat(TopologyGroup.Task task, long intervalMs) {
    var unused =
        steward.scheduleWithFixedDelay(() -> run(task), 0, intervalMs, TimeUnit.MILLISECONDS);
  }

  private void run(TopologyGroup.Task task) {
    try {
      task.run();
    } catch (IOException | RuntimeException e) {
      ground.onFailure().accept(e);
    }
  }

  /** So that a new group does not wait for the next tick. */
  private void tickSoon() {
    if (!steward.isShutdown()
        && !shards.runsAll(topology.roster().groups())
        && tickAsked.compareAndSet(false, true)) {
      steward.execute(() -> run(this::tick));
    }
  }

  private void tick() throws IOException {
    tickAsked.set(false);
    if (followRoster() && mayLeave()) {
      checkNotDismissed();
    }
    obstacles.review();
    shards.startGroups(topology.roster().groups());
    keeper.tend();
    governor.govern();
    if (countedAt != topology.visibleIndex()) {
      countedAt = topology.visibleIndex();
      shards.placement().recount(ground.topology().queues());
    }
    if (!whole && topology.votes() && shards.groups().stream().allMatch(ShardGroup::votes)) {
      whole = true;
      LOG.info("Node {} has a vote in all of its groups", self.name());
    }
    switchboard.answerForLostShards(this::isGone);
  }

  /** A dismissed node stays a little: a group of two cannot drop it without its vote. */
  private boolean mayLeave() {
    if (ticksSinceDismissal++ == 0) {
      members.setDraining(true);
    }
    return consensus.leave() || ticksSinceDismissal > FAREWELL_MS / TICK_MS;
  }

  private boolean isGone(String shard) {
    return !ShardNames.isReplicated(shard)
        && ground.topology().queues().stream().noneMatch(queue -> queue.concerns(shard));
  }

  @Override
  public TopologyLog topologyLog() {
    return proposer;
  }

  @Override
  public ShardDirectory shards() {
    return shards;
  }

  @Override
  public @Nullable String obstacle() {
    return obstacles.current();
  }

  @Override
  public Nodes nodes() {
    return members;
  }

  /** Lets others take over first, so that they need not notice a loss. */
  @Override
  public void close() throws IOException {
    if (topology.leases.holdsOwn()) {
      Patience.awaitAtMost(STOP_WAIT_MS, switchboard::isIdle);

      members.setDraining(true);
      Patience.awaitAtMost(
          STOP_WAIT_MS,
          () ->
              topology.leases.isDraining(self.name())
                  && !CompletableFuture.supplyAsync(keeper::tend, steward).join());
      proposer.release();
      Patience.awaitAtMost(STOP_WAIT_MS / 4, () -> !topology.leases.isLive(self.name()));
    }
    proposer.onProgress(() -> {});
    steward.shutdown();
    Patience.awaitAtMost(Long.MAX_VALUE, steward::isTerminated);
    proposer.close();
    // Replicas first, since they read the log.
    shards.stopReplicas();
    consensus.close();
    shards.stopLocal();
    network.close();
  }
}
