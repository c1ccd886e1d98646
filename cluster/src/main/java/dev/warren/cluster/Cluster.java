package dev.warren.cluster;

import dev.warren.broker.Backbone;
import dev.warren.broker.Ground;
import dev.warren.broker.Nodes;
import dev.warren.broker.shard.ShardDirectory;
import dev.warren.broker.shard.ShardSizes;
import dev.warren.broker.topology.TopologyLog;
import dev.warren.cluster.forward.Switchboard;
import dev.warren.cluster.net.Founding;
import dev.warren.cluster.net.Hello;
import dev.warren.cluster.net.Lane;
import dev.warren.cluster.net.Loop;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.NettyPlatform;
import dev.warren.cluster.net.Network;
import dev.warren.cluster.net.Platform;
import dev.warren.cluster.net.ShardNames;
import dev.warren.cluster.net.SharedKey;
import dev.warren.cluster.raft.Copies;
import dev.warren.cluster.raft.Replica;
import dev.warren.cluster.topology.Proposal;
import dev.warren.cluster.topology.Proposer;
import dev.warren.cluster.topology.Roster;
import dev.warren.cluster.topology.TopologyGroup;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A broker's backbone on several nodes: one Raft group for the topology, and a few for queues. */
public final class Cluster implements Backbone {
  private static final Logger LOG = LoggerFactory.getLogger(Cluster.class);
  private static final long TICK_MS = 250;

  /** While nothing is new, the steward works at every so many ticks. */
  private static final int TICKS_WITHOUT_NEWS = 4;

  private static final long FAREWELL_MS = 15_000;

  /** How long a stop waits for each of the things that others have to do for it. */
  private static final long STOP_WAIT_MS = 2_000;

  private final ClusterOptions options;
  private final Ground ground;
  private final Member self;

  private final Runnable closePlatform;
  private final Network network;

  /** Its loop, the steward, also does this class's own work. */
  private final Lane operating;

  private final Lane copying;
  private final Replicas replicas;
  final TopologyGroup topology;
  private final Proposer proposer;
  private final Switchboard switchboard;
  final Shards shards;
  private final Obstacles obstacles;
  private final GroupKeeper keeper;
  private final Governor governor;
  private final Members members;
  private final Pacer recounts;
  private final AtomicBoolean tickAsked = new AtomicBoolean();

  private volatile boolean released;
  private volatile boolean closing;
  private volatile boolean hasNews;
  private long ticks;
  private boolean whole;
  private long countedAt = -1;
  private int ticksSinceDismissal;

  /** Returns once this node can serve, however long its peers take. */
  public static Cluster join(ClusterOptions options, Ground ground) throws IOException {
    if (options.hasWeakSecret()) {
      LOG.warn(ClusterOptions.WEAK_SECRET);
    }
    Membership membership =
        Membership.open(ground.data(), ground.disk(), options.name(), ground.clock().millis());
    SharedKey key = SharedKey.of(options.secret());
    Founding founding = membership.stored().founding();
    if (founding == null) {
      Hello own =
          Hello.ofNewcomer(
              membership.member(options.ownAddress()),
              Files.exists(Arrival.ownTopology(ground)),
              membership.hasFormerData());
      founding =
          Formation.run(options, own, new NettyPlatform(key, ground.onFailure()), membership);
    }
    membership.join(founding);
    NettyPlatform platform = new NettyPlatform(key, ground.onFailure());
    try {
      Cluster cluster =
          new Cluster(
              options, ground, membership, platform, platform::close, ShardSizes.REPLICATED);
      cluster.start(membership).get();
      return cluster;
    } catch (ExecutionException e) {
      platform.close();
      throw new IOException(Objects.requireNonNull(e.getCause()).getMessage(), e.getCause());
    } catch (InterruptedException e) {
      platform.close();
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  /** Starts nothing yet. The membership must have a founding. */
  Cluster(
      ClusterOptions options,
      Ground ground,
      Membership membership,
      Platform platform,
      Runnable closePlatform,
      ShardSizes sizes)
      throws IOException {
    this.options = options;
    this.ground = ground;

    this.closePlatform = closePlatform;
    self = membership.member(options.ownAddress());
    Founding founding = Objects.requireNonNull(membership.stored().founding());
    Hello hello = Hello.ofMember(self, founding);
    network = new Network(platform, () -> hello);
    operating = network.open("operating", platform.newLoop("steward"));
    copying = network.open("copying", platform.newLoop("copying"));
    replicas =
        new Replicas(membership, ground, platform, network, sizes, new Copies(copying, platform));
    topology = replicas.openTopology(founding);
    proposer =
        new Proposer(self.peerId(), membership.stored().boot(), topology, platform, this::report);
    switchboard = new Switchboard(self.name(), platform, network, topology, ground);
    shards = new Shards(self.name(), ground, replicas, topology, proposer, switchboard);
    members = new Members(self.name(), ground, network, operating, topology, proposer, shards);
    obstacles = new Obstacles(self.name(), ground, topology);
    recounts = new Pacer(platform);
    keeper = new GroupKeeper(self, platform, network, topology);
    governor =
        new Governor(
            self.name(),
            ground.topology(),
            topology,
            proposer,
            network,
            platform,
            shards.placement());
  }

  /** Completes once this node can serve. */
  CompletableFuture<Void> start(Membership membership) throws IOException {
    Loop steward = operating.loop();
    options.connect(network);
    options.nodes().keySet().forEach(this::dialLanes);
    proposer.start();
    topology.replica.start(keeper::tendTopology);
    return Patience.when(
            steward,
            () -> followRoster() || topology.leases.holdsOwn(),
            () ->
                LOG.warn("Waiting for a majority of the cluster. This node reaches {}", reached()))
        .thenComposeAsync(
            current -> {
              checkNotDismissed();
              return new Arrival(self.name(), ground, topology, proposer, shards)
                  .run(membership, steward);
            },
            steward)
        .thenRunAsync(
            () -> {
              tick();
              proposer.onProgress(this::tickSoon);
              topology.leases.onNews(this::noteNews);
              steward.repeat(TICK_MS, this::tickIfDue);
              LOG.info("Node {} has joined its cluster, and reaches {}", self.name(), reached());
            },
            steward);
  }

  private Proposal.Lease report(long nowNs) {
    List<ShardGroup> led = shards.groups().stream().filter(group -> group.led != null).toList();
    return new Proposal.Lease(
        nowNs,
        ground.alarm().get(),
        members.isDraining(),
        released,
        led.stream().mapToInt(group -> group.replica.loadPercent()).sum(),
        led.stream().filter(GroupKeeper::isBusy).map(ShardGroup::name).toList(),
        topology.roster().members().stream()
            .map(Member::name)
            .filter(node -> network.isRefusing(node) && !network.control.hasLinkFrom(node))
            .toList());
  }

  private void dialLanes(String node) {
    List.of(topology.lane, operating, copying).forEach(lane -> lane.dial(node));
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
        dialLanes(member.name());
      }
    }
    roster.dismissed().stream()
        .map(Member::nameOf)
        .filter(node -> roster.seat(node) == null)
        .forEach(network::forget);
    return roster.dismissed().contains(self.peerId());
  }

  private void checkNotDismissed() {
    if (followRoster()) {
      throw new IllegalStateException(
          "node %s was removed from its cluster. To join again, it needs an empty data directory"
              .formatted(self.name()));
    }
  }

  /** So that neither a new group nor a publisher waits for the next tick. */
  private void tickSoon() {
    if ((!replicas.runsAll(topology.roster().groups()) || obstacles.isUnannounced())
        && tickAsked.compareAndSet(false, true)) {
      operating.loop().execute(this::tick);
    }
  }

  private void noteNews() {
    hasNews = true;
    wakeLeaders();
  }

  /** A group that rests takes no steps of its own, and it is tended only in a step. */
  private void wakeLeaders() {
    allReplicas().filter(Replica::isLeader).forEach(Replica::wake);
  }

  private void tickIfDue() {
    if (++ticks % TICKS_WITHOUT_NEWS == 0
        || hasNews
        || countedAt != topology.changedIndex()
        || obstacles.isUnannounced()) {
      tick();
    }
  }

  private void tick() {
    tickAsked.set(false);
    if (closing) {
      return;
    } else if (followRoster() && mayLeave()) {
      checkNotDismissed();
    }
    obstacles.review();
    try {
      replicas.follow(topology, switchboard, shards.node, keeper);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    governor.govern();
    if (countedAt != topology.changedIndex()) {
      recounts.runIfDue(
          () -> {
            countedAt = topology.changedIndex();
            shards.placement().recount(ground.topology().queues());
          });
    }
    if (!whole && allReplicas().allMatch(Replica::votes)) {
      whole = true;
      LOG.info("Node {} has a vote in all of its groups", self.name());
    }
    switchboard.answerForLostShards(this::isGone);
    hasNews =
        !whole
            || ticksSinceDismissal > 0
            || topology.roster().members().stream()
                .anyMatch(member -> !member.name().equals(self.name()) && !network.reaches(member));
    wakeLeaders();
  }

  /** A dismissed node stays a little: a group of two cannot drop it without its vote. */
  private boolean mayLeave() {
    if (ticksSinceDismissal++ == 0) {
      members.setDraining(true);
    }
    return allReplicas().noneMatch(Replica::isNeeded)
        || ticksSinceDismissal > FAREWELL_MS / TICK_MS;
  }

  private Stream<Replica> allReplicas() {
    return Stream.concat(
        Stream.of(topology.replica), shards.groups().stream().map(group -> group.replica));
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
          STOP_WAIT_MS, () -> topology.leases.isDraining(self.name()) && !leadsWhatOthersCould());
      released = true;
      proposer.renewSoon();
      Patience.awaitAtMost(STOP_WAIT_MS / 4, () -> !topology.leases.isLive(self.name()));
    }
    CompletableFuture.runAsync(() -> closing = true, operating.loop()).join();
    allReplicas().map(Replica::stop).toList().forEach(CompletableFuture::join);
    shards.stopLocal();
    closePlatform.run();
  }

  private boolean leadsWhatOthersCould() {
    allReplicas().forEach(Replica::wake);
    return (topology.replica.isLeader() && keeper.isReplaceable(TopologyGroup.NAME))
        || shards.groups().stream()
            .anyMatch(group -> group.replica.isLeader() && keeper.isReplaceable(group.name()));
  }
}
