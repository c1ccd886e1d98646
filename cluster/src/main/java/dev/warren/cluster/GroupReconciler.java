package dev.warren.cluster;

import dev.warren.broker.node.Nodes;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.Network;
import dev.warren.cluster.net.Platform;
import dev.warren.cluster.net.ShardNames;
import dev.warren.cluster.raft.OpenReplica;
import dev.warren.cluster.topology.Roster;
import dev.warren.cluster.topology.TopologyGroup;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Adjusts the voters of the Raft groups that this node leads to match the roster, and hands over
 * leadership when the node is draining, full or overloaded. It runs on each group's own loop.
 */
final class GroupReconciler {
  private static final int BUSY_PERCENT = 50;

  private final Member self;

  private final Platform platform;
  private final Network network;
  private final TopologyGroup topology;
  private final Supplier<List<ShardGroup>> ledGroups;

  /** The groups that had a voter ready to take over when this node last led them. */
  private final Set<String> replaceable = ConcurrentHashMap.newKeySet();

  private final LoadBalancing balancing;

  GroupReconciler(
      Member self,
      Platform platform,
      Network network,
      TopologyGroup topology,
      Supplier<List<ShardGroup>> ledGroups) {
    this.self = self;
    this.platform = platform;
    this.network = network;
    this.topology = topology;
    this.ledGroups = ledGroups;
    balancing = new LoadBalancing(platform.nanoTime());
  }

  static boolean isBusy(ShardGroup group) {
    return group.replica.loadPercent() > BUSY_PERCENT;
  }

  boolean isReplaceable(String group) {
    return replaceable.contains(group);
  }

  void reconcileTopology(OpenReplica log) {
    reconcile(TopologyGroup.NAME, log, topology.roster().members(), 0);
  }

  void reconcileShard(ShardGroup group, OpenReplica log) {
    List<Member> members = topology.roster().members(ShardNames.nodes(group.name()));
    group.copies = copiesOf(log, members);
    reconcile(group.name(), log, members, group.replica.loadPercent());
  }

  private List<Nodes.Copy> copiesOf(OpenReplica log, List<Member> members) {
    List<Nodes.Copy> copies = new ArrayList<>(List.of(new Nodes.Copy(self.name(), true, 0)));
    for (Member member : members) {
      String peer = member.peerId();
      if (!member.name().equals(self.name())) {
        copies.add(
            new Nodes.Copy(
                member.name(),
                log.members().voters().contains(peer) && log.isResponsive(peer),
                log.lagOf(peer)));
      }
    }
    return copies;
  }

  private void reconcile(String group, OpenReplica log, List<Member> members, int loadPercent) {
    if (!topology.leases.holdsOwn()) {
      return;
    }
    Member successor =
        members.stream()
            .filter(member -> canTakeOver(member, log))
            .min(
                Comparator.comparing(
                        (Member member) -> topology.leases.alarmOf(member.name()) != null)
                    .thenComparing(this::loadOf))
            .orElse(null);
    if (successor == null) {
      replaceable.remove(group);
    } else {
      replaceable.add(group);
    }
    if (successor != null && (!wantsToLead(self) || shouldMoveTo(successor, group, loadPercent))) {
      log.handOver(successor.peerId());
    } else {
      changeOneMember(log, members);
    }
  }

  private boolean canTakeOver(Member member, OpenReplica log) {
    return log.members().voters().contains(member.peerId())
        && topology.leases.isLive(member.name())
        && wantsToLead(member)
        && network.reaches(member)
        && log.isCaughtUp(member.peerId());
  }

  /** Uses only state that all nodes share, or they would hand the groups straight back. */
  private boolean wantsToLead(Member member) {
    return !topology.leases.isDraining(member.name())
        && topology.roster().staying().contains(member.name());
  }

  private boolean shouldMoveTo(Member successor, String group, int loadPercent) {
    if (topology.leases.alarmOf(successor.name()) != null) {
      return false;
    } else if (topology.leases.reportOf(self.name()).diskFull()) {
      return true;
    }
    return balancing.claimMove(
        loadPercent, loadBeside(group), loadOf(successor), platform.nanoTime());
  }

  /**
   * This node's own report is seconds old, so a group that slows down would seem to have company.
   */
  private int loadBeside(String group) {
    return ledGroups.get().stream()
        .filter(other -> !other.name().equals(group))
        .mapToInt(other -> other.replica.loadPercent())
        .sum();
  }

  private int loadOf(Member member) {
    return topology.leases.reportOf(member.name()).loadPercent();
  }

  /**
   * Makes at most one membership change. A learner is promoted once it has caught up, and a node
   * that returns with empty data then replaces its former peer id.
   */
  private void changeOneMember(OpenReplica log, List<Member> members) {
    Roster roster = topology.roster();
    List<String> all = log.members().all();
    List<String> voters = log.members().voters();
    for (String peer : all) {
      Roster.Entry replacement = roster.entry(Member.nameOf(peer));
      if (roster.dismissed().contains(peer)
          && !peer.equals(self.peerId())
          && (replacement == null
              || !voters.contains(peer)
              || log.isCaughtUp(replacement.member().peerId()))) {
        log.remove(peer);
        return;
      }
    }
    for (Member member : members) {
      if (!voters.contains(member.peerId()) && log.isCaughtUp(member.peerId())) {
        log.promote(member.peerId());
        return;
      }
    }
    members.stream()
        .filter(member -> !all.contains(member.peerId()) && network.reaches(member))
        .findFirst()
        .ifPresent(member -> log.addLearner(member.peerId()));
  }
}
