package dev.warren.cluster;

import dev.warren.broker.topology.Change;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.SiteRole;
import dev.warren.broker.topology.Topology;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.Network;
import dev.warren.cluster.net.NodeLink;
import dev.warren.cluster.net.Platform;
import dev.warren.cluster.net.ShardNames;
import dev.warren.cluster.topology.Proposer;
import dev.warren.cluster.topology.Roster;
import dev.warren.cluster.topology.RosterChange;
import dev.warren.cluster.topology.TopologyGroup;
import dev.warren.concurrent.LogEvents;
import dev.warren.queues.definition.QueueDefinition;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * Makes the cluster-wide decisions, on the node that leads the topology group. It admits new
 * members, moves misplaced queues, dismisses retiring members once they are empty, and deletes the
 * transient queues of dead nodes.
 */
final class Controller {

  /** A node that is silent, and not known to be dead, keeps its transient queues this long. */
  private static final long SILENCE_NS = TimeUnit.SECONDS.toNanos(60);

  private record ScanInput(long index, Set<String> gone) {}

  private final String self;
  private final Topology topology;
  private final TopologyGroup group;
  private final Proposer proposer;
  private final Network network;
  private final Platform platform;
  private final Placement placement;
  private CompletableFuture<Void> underWay = CompletableFuture.completedFuture(null);
  private ScanInput lastScanned = new ScanInput(-2, Set.of());
  private final Throttle scans;

  Controller(
      String self,
      Topology topology,
      TopologyGroup group,
      Proposer proposer,
      Network network,
      Platform platform,
      Placement placement) {
    this.platform = platform;
    scans = new Throttle(platform);
    this.self = self;
    this.topology = topology;
    this.group = group;
    this.proposer = proposer;
    this.network = network;
    this.placement = placement;
  }

  void reconcile() {
    if (!group.replica.isLeader() || !group.leases.holdsOwn() || !underWay.isDone()) {
      return;
    }
    // Read the index first, or a change that is being applied would count as scanned.
    long index = group.changedIndex();
    Roster roster = group.roster();
    List<RosterChange> rosterChanges = new ArrayList<>(newcomers(roster));
    List<Change> changes = new ArrayList<>();
    ScanInput now = new ScanInput(index, gone(roster));
    if (!now.equals(lastScanned)) {
      scans.runIfDue(
          () -> {
            lastScanned = now;
            scanQueues(roster, now.gone, rosterChanges, changes);
          });
    }
    if (!rosterChanges.isEmpty() || !changes.isEmpty()) {
      underWay = proposer.commit(rosterChanges, changes);
    }
  }

  /**
   * Admits any connected node that knows the secret, unless it would replace a member that still
   * answers.
   */
  private List<RosterChange> newcomers(Roster roster) {
    List<RosterChange> admitted = new ArrayList<>();
    for (NodeLink link : network.control.inbound()) {
      Member caller = link.peer();
      Roster.Entry entry = roster.entry(caller.name());
      if (link.peerHasJoined()
          && !roster.dismissed().contains(caller.peerId())
          && (entry == null
              || !(entry.member().id().equals(caller.id()) || network.reaches(entry.member())))) {
        LogEvents.of("cluster.node_admitted")
            .info(
                "Admitting node {}{}", caller.name(), entry == null ? "" : ", which has new data");
        admitted.add(new RosterChange.Admit(caller));
      }
    }
    return admitted;
  }

  private Set<String> gone(Roster roster) {
    return roster.members().stream()
        .map(Member::name)
        .filter(node -> !node.equals(self))
        .filter(
            node ->
                !group.leases.isLive(node)
                    && (refusesMajority(roster, node)
                        || (!network.reaches(node)
                            && platform.nanoTime() - group.leases.untilNs(node) > SILENCE_NS)))
        .collect(Collectors.toSet());
  }

  private boolean refusesMajority(Roster roster, String node) {
    List<Member> members = roster.members();
    return 2
            * members.stream()
                .filter(member -> group.leases.reportOf(member.name()).refusing().contains(node))
                .count()
        > members.size();
  }

  private void scanQueues(
      Roster roster, Set<String> gone, List<RosterChange> rosterChanges, List<Change> changes) {
    Set<String> unsettled = new HashSet<>();
    for (Queue queue : topology.queues()) {
      QueueDefinition now = queue.definition();
      if (!now.outlivesRestart()) {
        String owner = ShardNames.nodes(now.shard()).get(0);
        if (gone.contains(owner) || roster.entry(owner) == null) {
          changes.add(new Change.RemoveQueue(now.id()));
        }
      } else if (now.move() != null) {
        unsettled.addAll(now.shards());
      } else {
        String wanted = placement.wanted(queue);
        if (!wanted.equals(now.shard())) {
          unsettled.add(now.shard());
          // A move would hold up a switchover.
          if (topology.role().kind() != SiteRole.Kind.PAUSED) {
            changes.add(new Change.MoveQueue(now.id(), now.shard(), wanted));
          }
        }
      }
    }
    for (Roster.Entry entry : roster.entries()) {
      String node = entry.member().name();
      if (entry.retiring()
          && !node.equals(self)
          && unsettled.stream().noneMatch(shard -> ShardNames.nodes(shard).contains(node))) {
        LogEvents.of("cluster.node_removed").info("Node {} has left the cluster", node);
        rosterChanges.add(new RosterChange.Dismiss(node));
      }
    }
  }
}
