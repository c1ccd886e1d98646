package dev.warren.cluster;

import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.Network;
import dev.warren.cluster.net.ShardNames;
import dev.warren.cluster.raft.Leadership;
import dev.warren.cluster.topology.Roster;
import dev.warren.cluster.topology.TopologyGroup;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sees that the groups which this node leads have the right voters and the right leader. */
final class GroupKeeper {
  private final Member self;
  private final TopologyGroup topology;
  private final Network network;
  private final Shards shards;

  GroupKeeper(Member self, TopologyGroup topology, Network network, Shards shards) {
    this.self = self;
    this.topology = topology;
    this.network = network;
    this.shards = shards;
  }

  /** Returns whether this node leads a group that another is ready to take over. */
  boolean tend() {
    Roster roster = topology.roster();
    // As the others know it, or they would hand the groups straight back.
    boolean draining =
        topology.leases.isDraining(self.name()) || !roster.staying().contains(self.name());
    List<Member> selfFirst = new ArrayList<>(roster.members());
    selfFirst.sort(Comparator.comparing(member -> !isSelf(member)));
    boolean handingOver = tend(topology.powers(), selfFirst, draining);
    for (ShardGroup group : shards.groups()) {
      Leadership.Powers powers = group.powers();
      if (powers != null && group.hasSpent(powers.term())) {
        powers.handOver(null);
        handingOver = true;
      } else {
        handingOver |= tend(powers, roster.members(ShardNames.nodes(group.name())), draining);
      }
    }
    return handingOver;
  }

  /** Members are given in the order in which they should lead. */
  private boolean tend(Leadership.@Nullable Powers powers, List<Member> members, boolean draining) {
    if (powers == null || !topology.leases.holdsOwn()) {
      return false;
    }
    Member best =
        members.stream()
            .filter(member -> isSelf(member) ? !draining : canLead(member, powers))
            .findFirst()
            .orElse(self);
    if (!isSelf(best)) {
      powers.handOver(best.peerId());
      return true;
    }
    changeOneVoter(powers, members);
    return false;
  }

  private boolean isSelf(Member member) {
    return member.id().equals(self.id());
  }

  private boolean canLead(Member member, Leadership.Powers powers) {
    return topology.leases.isLive(member.name())
        && !topology.leases.isDraining(member.name())
        && topology.roster().staying().contains(member.name())
        && network.reaches(member)
        && powers.isCaughtUp(member.peerId());
  }

  /** A node that comes back empty takes the vote of its former self, once it has caught up. */
  private void changeOneVoter(Leadership.Powers powers, List<Member> members) {
    Set<String> voters = new HashSet<>(powers.voters());
    for (Member member : members) {
      if (!voters.contains(member.peerId()) && network.reaches(member)) {
        voters.removeIf(voter -> Member.nameOf(voter).equals(member.name()));
        voters.add(member.peerId());
        powers.changeVoters(voters);
        return;
      }
    }
    Roster roster = topology.roster();
    for (String voter : powers.voters()) {
      if (roster.dismissed().contains(voter)
          && roster.seat(Member.nameOf(voter)) == null
          && !voter.equals(self.peerId())) {
        voters.remove(voter);
        powers.changeVoters(voters);
        return;
      }
    }
  }
}
