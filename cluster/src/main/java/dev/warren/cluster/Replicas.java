package dev.warren.cluster;

import dev.warren.broker.Ground;
import dev.warren.broker.shard.Shard;
import dev.warren.broker.shard.ShardSizes;
import dev.warren.broker.shard.Surroundings;
import dev.warren.cluster.forward.Forwarder;
import dev.warren.cluster.forward.Switchboard;
import dev.warren.cluster.net.Founding;
import dev.warren.cluster.net.Lane;
import dev.warren.cluster.net.Network;
import dev.warren.cluster.net.Platform;
import dev.warren.cluster.net.ShardNames;
import dev.warren.cluster.raft.Copies;
import dev.warren.cluster.raft.Group;
import dev.warren.cluster.raft.GroupFiles;
import dev.warren.cluster.topology.TopologyGroup;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;

/** Starts this node's copies of groups, as the roster has them. Only the steward changes it. */
final class Replicas {
  private final Membership membership;
  private final Ground ground;
  private final Platform platform;
  private final Network network;
  private final ShardSizes sizes;
  private final Copies copies;
  private final Map<String, ShardGroup> running = new ConcurrentSkipListMap<>();

  Replicas(
      Membership membership,
      Ground ground,
      Platform platform,
      Network network,
      ShardSizes sizes,
      Copies copies) {
    this.membership = membership;
    this.ground = ground;
    this.platform = platform;
    this.network = network;
    this.sizes = sizes;
    this.copies = copies;
  }

  static int segmentBytes(String group, ShardSizes sizes) {
    return group.equals(TopologyGroup.NAME) ? sizes.segmentBytes() / 4 : sizes.segmentBytes();
  }

  private Group open(GroupFiles.Started started, Lane lane) throws IOException {
    return new Group(
        membership.peerId(),
        membership.filesOf(started),
        segmentBytes(started.name(), sizes),
        lane,
        network,
        platform);
  }

  TopologyGroup openTopology(Founding founding) throws IOException {
    var started = new GroupFiles.Started(TopologyGroup.NAME, founding.peerIds());
    Group group =
        open(started, network.open(TopologyGroup.NAME, platform.newLoop(TopologyGroup.NAME)));
    return new TopologyGroup(
        group, copies, founding, membership.stored().boot(), ground.topology(), ground.onFailure());
  }

  /** Starts the groups that belong on this node and are not running. */
  void follow(
      TopologyGroup topology, Switchboard switchboard, Surroundings node, GroupKeeper keeper)
      throws IOException {
    for (GroupFiles.Started each : topology.roster().groups()) {
      if (isMissing(each.name())) {
        Forwarder forwarder = switchboard.of(each.name());
        var group =
            new ShardGroup(
                open(each, forwarder.lane),
                copies,
                topology,
                forwarder,
                node,
                sizes,
                ground.onFailure());
        running.put(each.name(), group);
        group.replica.start(log -> keeper.tendShard(group, log));
      }
    }
  }

  boolean runsAll(List<GroupFiles.Started> groups) {
    return groups.stream().noneMatch(group -> isMissing(group.name()));
  }

  private boolean isMissing(String group) {
    return !running.containsKey(group)
        && ShardNames.nodes(group).contains(membership.stored().name());
  }

  Collection<ShardGroup> groups() {
    return running.values();
  }

  Stream<Shard> led() {
    return groups().stream().flatMap(group -> Stream.ofNullable(group.led));
  }
}
