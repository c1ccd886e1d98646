package dev.warren.cluster;

import dev.warren.broker.node.NodeResources;
import dev.warren.broker.node.NodeRuntime;
import dev.warren.broker.node.Nodes;
import dev.warren.broker.topology.TopologyLog;
import dev.warren.cluster.forward.ShardForwarding;
import dev.warren.cluster.net.ClusterOrigin;
import dev.warren.cluster.net.ClusterTls;
import dev.warren.cluster.net.Hello;
import dev.warren.cluster.net.LinkSet;
import dev.warren.cluster.net.Loop;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.NettyPlatform;
import dev.warren.cluster.net.Network;
import dev.warren.cluster.net.Platform;
import dev.warren.cluster.net.ShardNames;
import dev.warren.cluster.raft.Replica;
import dev.warren.cluster.raft.SnapshotTransfer;
import dev.warren.cluster.topology.Proposal;
import dev.warren.cluster.topology.Proposer;
import dev.warren.cluster.topology.Roster;
import dev.warren.cluster.topology.TopologyGroup;
import dev.warren.concurrent.LogEvents;
import dev.warren.queues.journal.ShardSizes;
import dev.warren.queues.request.ShardDirectory;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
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

/**
 * Runs a broker as one node of a cluster, with one Raft group for the topology and a few for
 * queues. It wires the parts together, and its periodic tick starts new replicas and runs the
 * {@link Controller}.
 */
public final class Cluster implements NodeRuntime {
  private static final Logger LOG = LoggerFactory.getLogger(Cluster.class);
  private static final long TICK_MS = 250;

  /** While nothing changes, only one tick in this many does any work. */
  private static final int TICKS_WHILE_IDLE = 4;

  private static final long MAX_LEAVE_WAIT_MS = 15_000;

  /** How long a stopping node waits for each step that depends on other nodes. */
  private static final long STOP_WAIT_MS = 2_000;

  private final ClusterOptions options;
  private final NodeResources resources;
  private final Member self;

  private final Platform platform;
  private final Runnable closePlatform;
  private final Network network;

  /** Carries operators' calls between nodes. Its loop also runs this class's tick. */
  private final LinkSet adminLinks;

  private final LinkSet snapshotLinks;
  private final Replicas replicas;
  final TopologyGroup topology;
  private final MemberAddresses addresses;
  private final Proposer proposer;
  private final ShardForwarding forwarding;
  final ClusterShards shards;
  private final BlockReasons blockReasons;
  private final GroupReconciler reconciler;
  private final Controller controller;
  private final ClusterNodes nodes;
  private final Throttle recounts;
  private final AtomicBoolean tickAsked = new AtomicBoolean();

  private volatile boolean released;
  private volatile boolean closing;
  private volatile boolean hasChanges;
  private long ticks;
  private boolean votesInAllGroups;
  private long countedAt = -1;
  private int ticksSinceDismissal;

  /** Returns once this node can serve, however long its peers take. */
  public static Cluster join(ClusterOptions options, NodeResources resources) throws IOException {
    if (options.hasWeakSecret()) {
      LOG.warn(ClusterOptions.WEAK_SECRET);
    }
    if (options.secrets().size() > 1) {
      LogEvents.of("cluster.previous_secret")
          .warn(
              "cluster.previous_secret still lets nodes in. Remove it once every node has the new secret");
    }
    NodeIdentity identity =
        NodeIdentity.open(
            resources.data(), resources.disk(), options.name(), resources.clock().millis());
    ClusterTls tls = ClusterTls.of(options.secrets());
    ClusterOrigin origin = identity.stored().origin();
    if (origin == null) {
      Hello own =
          Hello.ofNewcomer(
              identity.member(options.ownAddress()),
              Files.exists(StartupRepair.ownTopology(resources)),
              identity.hasFormerData());
      origin = Formation.run(options, own, new NettyPlatform(tls, resources.onFailure()), identity);
    }
    identity.join(origin);
    NettyPlatform platform = new NettyPlatform(tls, resources.onFailure());
    try {
      Cluster cluster =
          new Cluster(
              options, resources, identity, platform, platform::close, ShardSizes.REPLICATED);
      cluster.start(identity).get();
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

  /** Starts nothing yet. The identity must already belong to a cluster. */
  Cluster(
      ClusterOptions options,
      NodeResources resources,
      NodeIdentity identity,
      Platform platform,
      Runnable closePlatform,
      ShardSizes sizes)
      throws IOException {
    this.options = options;
    this.resources = resources;

    this.platform = platform;
    this.closePlatform = closePlatform;
    self = identity.member(options.ownAddress());
    ClusterOrigin origin = Objects.requireNonNull(identity.stored().origin());
    Hello hello = Hello.ofMember(self, origin);
    network = new Network(platform, () -> hello);
    adminLinks = network.open("operating", platform.newLoop("maintenance"));
    snapshotLinks = network.open("copying", platform.newLoop("copying"));
    replicas =
        new Replicas(
            identity,
            resources,
            platform,
            network,
            sizes,
            new SnapshotTransfer(snapshotLinks, platform));
    topology = replicas.openTopology(origin);
    addresses = new MemberAddresses(options, network, topology::roster);
    proposer =
        new Proposer(self.peerId(), identity.stored().boot(), topology, platform, this::report);
    forwarding = new ShardForwarding(self.name(), platform, network, topology, resources);
    shards = new ClusterShards(self.name(), resources, replicas, topology, proposer, forwarding);
    nodes =
        new ClusterNodes(self.name(), resources, network, adminLinks, topology, proposer, shards);
    blockReasons = new BlockReasons(self.name(), resources, topology);
    recounts = new Throttle(platform);
    reconciler = new GroupReconciler(self, platform, network, topology, this::ledGroups);
    controller =
        new Controller(
            self.name(),
            resources.topology(),
            topology,
            proposer,
            network,
            platform,
            shards.placement());
  }

  /** Completes once this node can serve. */
  CompletableFuture<Void> start(NodeIdentity identity) throws IOException {
    Loop loop = adminLinks.loop();
    options.connect(network);
    options.nodes().keySet().forEach(this::dialLinkSets);
    addresses.watch(
        Objects.requireNonNull(identity.stored().origin()), platform, loop, this::dialLinkSets);
    proposer.start();
    topology.replica.start(reconciler::reconcileTopology);
    return LifecycleWaits.when(
            loop,
            () -> followRoster() || topology.leases.holdsOwn(),
            () ->
                LogEvents.of("cluster.awaiting_majority")
                    .warn("Waiting for a majority of the cluster. This node reaches {}", reached()))
        .thenComposeAsync(
            current -> {
              checkNotDismissed();
              return new StartupRepair(self.name(), resources, topology, proposer, shards)
                  .run(identity, loop);
            },
            loop)
        .thenRunAsync(
            () -> {
              tick();
              proposer.onProgress(this::tickSoon);
              topology.leases.onChange(this::onLeaseChange);
              loop.repeat(TICK_MS, this::tickIfDue);
              LogEvents.of("cluster.joined")
                  .info("Node {} has joined its cluster, and reaches {}", self.name(), reached());
            },
            loop);
  }

  private List<ShardGroup> ledGroups() {
    return shards.groups().stream().filter(group -> group.led != null).toList();
  }

  private Proposal.Lease report(long nowNs) {
    List<ShardGroup> led = ledGroups();
    return new Proposal.Lease(
        nowNs,
        resources.alarm().get(),
        nodes.isDraining(),
        released,
        led.stream().mapToInt(group -> group.replica.loadPercent()).sum(),
        led.stream().filter(GroupReconciler::isBusy).map(ShardGroup::name).toList(),
        topology.roster().members().stream()
            .map(Member::name)
            .filter(node -> network.isRefusing(node) && !network.control.hasLinkFrom(node))
            .toList());
  }

  private void dialLinkSets(String node) {
    List.of(topology.linkSet, adminLinks, snapshotLinks).forEach(linkSet -> linkSet.dial(node));
  }

  private String reached() {
    List<String> others =
        topology.roster().members().stream().map(Member::name).filter(network::reaches).toList();
    return others.isEmpty() ? "no other" : String.join(", ", others);
  }

  /** Dials the members that the settings do not list. Returns whether this node was dismissed. */
  private boolean followRoster() {
    Roster roster = topology.roster();
    for (Member member : roster.members()) {
      if (!member.name().equals(self.name())) {
        network.dial(member.name(), addresses.of(member));
        dialLinkSets(member.name());
      }
    }
    roster.dismissed().stream()
        .map(Member::nameOf)
        .filter(node -> roster.entry(node) == null)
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

  /** Ticks early if a new group or a blocked publisher would otherwise wait for the next tick. */
  private void tickSoon() {
    if ((!replicas.runsAll(topology.roster().groups()) || blockReasons.isUnannounced())
        && tickAsked.compareAndSet(false, true)) {
      adminLinks.loop().execute(this::tick);
    }
  }

  private void onLeaseChange() {
    hasChanges = true;
    wakeLeaders();
  }

  /**
   * Makes each leader take a step, since a quiescent group takes none and is reconciled only in a
   * step.
   */
  private void wakeLeaders() {
    allReplicas().filter(Replica::isLeader).forEach(Replica::wake);
  }

  private void tickIfDue() {
    if (++ticks % TICKS_WHILE_IDLE == 0
        || hasChanges
        || countedAt != topology.changedIndex()
        || blockReasons.isUnannounced()) {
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
    blockReasons.refresh();
    try {
      replicas.follow(topology, forwarding, shards.environment, reconciler);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    controller.reconcile();
    if (countedAt != topology.changedIndex()) {
      recounts.runIfDue(
          () -> {
            countedAt = topology.changedIndex();
            shards.placement().recount(resources.topology().queues());
          });
    }
    if (!votesInAllGroups && allReplicas().allMatch(Replica::votes)) {
      votesInAllGroups = true;
      LOG.info("Node {} has a vote in all of its groups", self.name());
    }
    forwarding.answerForLostShards(this::isGone);
    hasChanges =
        !votesInAllGroups
            || ticksSinceDismissal > 0
            || topology.roster().members().stream()
                .anyMatch(member -> !member.name().equals(self.name()) && !network.reaches(member));
    wakeLeaders();
  }

  /**
   * Returns whether a dismissed node may stop. It stays a while, since a group of two needs its
   * vote to remove it.
   */
  private boolean mayLeave() {
    if (ticksSinceDismissal++ == 0) {
      nodes.setDraining(true);
    }
    return allReplicas().noneMatch(Replica::isNeeded)
        || ticksSinceDismissal > MAX_LEAVE_WAIT_MS / TICK_MS;
  }

  private Stream<Replica> allReplicas() {
    return Stream.concat(
        Stream.of(topology.replica), shards.groups().stream().map(group -> group.replica));
  }

  private boolean isGone(String shard) {
    return !ShardNames.isReplicated(shard)
        && resources.topology().queues().stream().noneMatch(queue -> queue.concerns(shard));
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
  public @Nullable String blockReason() {
    return blockReasons.current();
  }

  @Override
  public Nodes nodes() {
    return nodes;
  }

  /**
   * Hands over leadership and the lease first, so that the other nodes need not wait for a timeout.
   */
  @Override
  public void close() throws IOException {
    if (topology.leases.holdsOwn()) {
      LifecycleWaits.awaitAtMost(STOP_WAIT_MS, forwarding::isIdle);

      nodes.setDraining(true);
      LifecycleWaits.awaitAtMost(
          STOP_WAIT_MS, () -> topology.leases.isDraining(self.name()) && !leadsWhatOthersCould());
      released = true;
      proposer.renewSoon();
      LifecycleWaits.awaitAtMost(STOP_WAIT_MS / 4, () -> !topology.leases.isLive(self.name()));
    }
    CompletableFuture.runAsync(() -> closing = true, adminLinks.loop()).join();
    allReplicas().map(Replica::stop).toList().forEach(CompletableFuture::join);
    shards.stopLocal();
    closePlatform.run();
  }

  private boolean leadsWhatOthersCould() {
    allReplicas().forEach(Replica::wake);
    return (topology.replica.isLeader() && reconciler.isReplaceable(TopologyGroup.NAME))
        || shards.groups().stream()
            .anyMatch(group -> group.replica.isLeader() && reconciler.isReplaceable(group.name()));
  }
}
