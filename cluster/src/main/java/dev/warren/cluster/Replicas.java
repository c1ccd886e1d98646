package dev.warren.cluster;

import dev.warren.broker.node.NodeResources;
import dev.warren.cluster.forward.Forwarder;
import dev.warren.cluster.forward.ShardForwarding;
import dev.warren.cluster.net.ClusterOrigin;
import dev.warren.cluster.net.LinkSet;
import dev.warren.cluster.net.Network;
import dev.warren.cluster.net.Platform;
import dev.warren.cluster.net.ShardNames;
import dev.warren.cluster.raft.Group;
import dev.warren.cluster.raft.GroupFiles;
import dev.warren.cluster.raft.SnapshotTransfer;
import dev.warren.cluster.topology.TopologyGroup;
import dev.warren.queues.journal.ShardSizes;
import dev.warren.queues.shard.Shard;
import dev.warren.queues.shard.ShardEnvironment;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;

/**
 * Starts this node's replicas of the Raft groups that the roster lists. Only the loop of {@link
 * Cluster}'s tick starts them.
 */
final class Replicas {
  private final NodeIdentity identity;
  private final NodeResources resources;
  private final Platform platform;
  private final Network network;
  private final ShardSizes sizes;
  private final SnapshotTransfer snapshots;
  private final Map<String, ShardGroup> running = new ConcurrentSkipListMap<>();

  Replicas(
      NodeIdentity identity,
      NodeResources resources,
      Platform platform,
      Network network,
      ShardSizes sizes,
      SnapshotTransfer snapshots) {
    this.identity = identity;
    this.resources = resources;
    this.platform = platform;
    this.network = network;
    this.sizes = sizes;
    this.snapshots = snapshots;
  }

  static int segmentBytes(String group, ShardSizes sizes) {
    return group.equals(TopologyGroup.NAME) ? sizes.segmentBytes() / 4 : sizes.segmentBytes();
  }

  private Group open(GroupFiles.Definition definition, LinkSet linkSet) throws IOException {
    return new Group(
        identity.peerId(),
        identity.filesOf(definition),
        segmentBytes(definition.name(), sizes),
        linkSet,
        network,
        platform);
  }

  TopologyGroup openTopology(ClusterOrigin origin) throws IOException {
    var definition = new GroupFiles.Definition(TopologyGroup.NAME, origin.peerIds());
    Group group =
        open(definition, network.open(TopologyGroup.NAME, platform.newLoop(TopologyGroup.NAME)));
    return new TopologyGroup(
        group,
        snapshots,
        origin,
        identity.stored().boot(),
        resources.topology(),
        resources.onFailure());
  }

  /** Starts the groups that belong on this node and are not running. */
  void follow(
      TopologyGroup topology,
      ShardForwarding forwarding,
      ShardEnvironment environment,
      GroupReconciler reconciler)
      throws IOException {
    for (GroupFiles.Definition each : topology.roster().groups()) {
      if (isMissing(each.name())) {
        Forwarder forwarder = forwarding.of(each.name());
        var group =
            new ShardGroup(
                open(each, forwarder.linkSet),
                snapshots,
                topology,
                forwarder,
                environment,
                sizes,
                resources.counters().commits(),
                resources.onFailure());
        running.put(each.name(), group);
        group.replica.start(log -> reconciler.reconcileShard(group, log));
      }
    }
  }

  boolean runsAll(List<GroupFiles.Definition> groups) {
    return groups.stream().noneMatch(group -> isMissing(group.name()));
  }

  private boolean isMissing(String group) {
    return !running.containsKey(group)
        && ShardNames.nodes(group).contains(identity.stored().name());
  }

  Collection<ShardGroup> groups() {
    return running.values();
  }

  Stream<Shard> led() {
    return groups().stream().flatMap(group -> Stream.ofNullable(group.led));
  }
}
