package dev.warren.cluster;

import dev.warren.broker.Ground;
import dev.warren.broker.SingleNode;
import dev.warren.broker.policy.QueueSettings;
import dev.warren.broker.port.ShardPort;
import dev.warren.broker.shard.LocalShards;
import dev.warren.broker.shard.Scrubbed;
import dev.warren.broker.shard.ShardDirectory;
import dev.warren.broker.shard.Surroundings;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.QueueDefinition;
import dev.warren.broker.topology.TopologyListener;
import dev.warren.broker.topology.TopologyLog;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.cluster.forward.Switchboard;
import dev.warren.cluster.net.ShardNames;
import dev.warren.cluster.raft.Consensus;
import dev.warren.cluster.raft.GroupFiles;
import dev.warren.cluster.topology.TopologyGroup;
import dev.warren.codec.FieldTable;
import dev.warren.storage.Directories;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** All shards as this node sees them: its own, its replicas, and the ways to the rest. */
final class Shards implements ShardDirectory, TopologyListener {
  private final String self;
  private final Ground ground;
  private final Consensus consensus;
  private final TopologyGroup topology;
  private final Switchboard switchboard;
  private final Placement placement;
  private final Surroundings node;
  private final LocalShards local;
  private final Map<String, ShardGroup> groups = new ConcurrentHashMap<>();

  Shards(
      String self,
      Ground ground,
      Consensus consensus,
      TopologyGroup topology,
      TopologyLog log,
      Switchboard switchboard) {
    this.self = self;
    this.ground = ground;
    this.consensus = consensus;
    this.topology = topology;
    this.switchboard = switchboard;
    this.placement = new Placement(self, topology);
    this.node = ground.surroundings(log, this);
    this.local =
        new LocalShards(
            localDirectory(), ShardNames.localPrefix(self), ground.shards(), ground.onFailure());
  }

  private Path localDirectory() {
    return ground.directory().path().resolve(SingleNode.SHARDS_DIRECTORY);
  }

  boolean isLocal(String shard) {
    return shard.startsWith(ShardNames.localPrefix(self));
  }

  /** Starts this node's own shards. They outlive a restart only while durable queues leave them. */
  void recoverLocal() throws IOException {
    topology.whileStill(
        () -> {
          if (ground.topology().queues().stream()
              .flatMap(q -> q.definition().shards().stream())
              .noneMatch(this::isLocal)) {
            Directories.deleteTree(localDirectory());
          }
          local.recover(node);
          ground.topology().listen(this);
          local.running().forEach(this::offerLocal);
        });
  }

  private void offerLocal(String shard) {
    switchboard.open(shard, 0, local.port(shard), () -> {});
  }

  /** Starts those of these groups that belong on this node and are not running. */
  synchronized void startGroups(List<GroupFiles.Started> known) throws IOException {
    for (GroupFiles.Started each : known) {
      String name = each.name();
      if (isMissing(name)) {
        ShardGroup group =
            new ShardGroup(name, consensus, topology, switchboard, node, ground.onFailure());
        groups.put(name, group);
        consensus.start(group, each.founders());
      }
    }
  }

  boolean runsAll(List<GroupFiles.Started> known) {
    return known.stream().noneMatch(group -> isMissing(group.name()));
  }

  private boolean isMissing(String group) {
    return ShardNames.isReplicated(group)
        && !groups.containsKey(group)
        && ShardNames.nodes(group).contains(self);
  }

  Collection<ShardGroup> groups() {
    return groups.values();
  }

  List<ShardPort> led() {
    return Stream.concat(
            local.running().stream().map(local::port),
            groups.values().stream().flatMap(group -> Stream.ofNullable(group.led)))
        .toList();
  }

  List<Scrubbed> scrubbed() {
    return Stream.concat(
            local.scrubbed().stream(),
            groups.values().stream().map(group -> group.replica.scrubbed()))
        .toList();
  }

  Placement placement() {
    return placement;
  }

  @Override
  public ShardPort port(String name) {
    String shard = ShardNames.isBare(name) ? ShardNames.localPrefix(self) + name : name;
    return local.running().contains(shard) ? local.port(shard) : switchboard.port(shard);
  }

  @Override
  public QueueDefinition place(QueueDefinition queue) {
    if (!queue.outlivesRestart()) {
      return local.place(queue);
    }
    VirtualHost vhost = ground.topology().vhost(queue.vhost());
    FieldTable policy =
        vhost == null
            ? FieldTable.EMPTY
            : vhost.policies().over(queue.arguments()).forQueue(queue.name(), queue.type());
    return queue.on(
        placement.next(QueueSettings.of(queue.type(), queue.arguments(), policy).copies()));
  }

  @Override
  public void queueDefined(Queue queue) {
    String shard = queue.definition().shard();
    if (isLocal(shard)) {
      offerLocal(shard);
    } else {
      queueMoved(queue);
    }
  }

  @Override
  public void queueMoved(Queue queue) {
    groups.values().forEach(group -> group.replica.define(queue));
  }

  @Override
  public void queueRemoved(Queue queue) {
    groups.values().forEach(group -> group.replica.forget(queue.id()));
  }

  void stopLocal() {
    local.stop();
  }

  void stopReplicas() {
    groups.values().stream().map(ShardGroup::stop).toList().forEach(CompletableFuture::join);
  }
}
