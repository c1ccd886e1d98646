package dev.warren.cluster;

import dev.warren.broker.node.LocalShards;
import dev.warren.broker.node.NodeResources;
import dev.warren.broker.node.SingleNode;
import dev.warren.broker.topology.Queue;
import dev.warren.broker.topology.TopologyListener;
import dev.warren.broker.topology.TopologyLog;
import dev.warren.broker.topology.VirtualHost;
import dev.warren.cluster.forward.ShardForwarding;
import dev.warren.cluster.net.ShardNames;
import dev.warren.cluster.topology.TopologyGroup;
import dev.warren.codec.FieldTable;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.journal.ScrubProgress;
import dev.warren.queues.request.ShardDirectory;
import dev.warren.queues.request.ShardPort;
import dev.warren.queues.shard.ShardEnvironment;
import dev.warren.storage.Directories;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * Finds the port of any shard in the cluster, whether it is local to this node, replicated here or
 * held elsewhere, and places new queues.
 */
final class ClusterShards implements ShardDirectory, TopologyListener {
  private final String self;
  private final NodeResources resources;
  private final Replicas replicas;
  private final ShardForwarding forwarding;
  private final Placement placement;
  final ShardEnvironment environment;
  private final LocalShards local;

  ClusterShards(
      String self,
      NodeResources resources,
      Replicas replicas,
      TopologyGroup topology,
      TopologyLog log,
      ShardForwarding forwarding) {
    this.self = self;
    this.resources = resources;
    this.replicas = replicas;
    this.forwarding = forwarding;
    this.placement = new Placement(self, resources.shards(), topology);
    this.environment = resources.environment(log, this);
    this.local =
        new LocalShards(
            localDirectory(),
            ShardNames.localPrefix(self),
            resources.shards(),
            resources.onFailure());
    resources.topology().locateQueuesBy(shard -> ShardNames.isReplicated(shard) || isLocal(shard));
  }

  private Path localDirectory() {
    return resources.data().resolve(SingleNode.SHARDS_DIRECTORY);
  }

  boolean isLocal(String shard) {
    return shard.startsWith(ShardNames.localPrefix(self));
  }

  /**
   * Starts this node's unreplicated shards, on the topology's loop. Their files are kept across a
   * restart only while durable queues are still moving out of them.
   */
  void recoverLocal() throws IOException {
    if (resources.topology().queues().stream()
        .flatMap(q -> q.definition().shards().stream())
        .noneMatch(this::isLocal)) {
      Directories.deleteTree(localDirectory(), resources.disk());
    }
    local.recover(resources.topology(), environment);
    resources.topology().listen(this);
    local.running().forEach(this::offerLocal);
  }

  private void offerLocal(String shard) {
    forwarding.of(shard).serveLocal(local.port(shard));
  }

  Collection<ShardGroup> groups() {
    return replicas.groups();
  }

  List<ShardPort> led() {
    return Stream.<ShardPort>concat(local.running().stream().map(local::port), replicas.led())
        .toList();
  }

  List<ScrubProgress> scrubbed() {
    return Stream.concat(local.scrubbed().stream(), groups().stream().map(ShardGroup::scrubbed))
        .toList();
  }

  Placement placement() {
    return placement;
  }

  @Override
  public ShardPort port(String name) {
    String shard = ShardNames.isBare(name) ? ShardNames.localPrefix(self) + name : name;
    return local.running().contains(shard) ? local.port(shard) : forwarding.port(shard);
  }

  @Override
  public QueueDefinition place(QueueDefinition queue) {
    if (!queue.outlivesRestart()) {
      return local.place(queue);
    }
    VirtualHost vhost = resources.topology().vhost(queue.vhost());
    FieldTable policy =
        vhost == null
            ? FieldTable.EMPTY
            : vhost.policies().over(queue.arguments()).forQueue(queue.name(), queue.type());
    return queue.on(placement.next(queue.vhost(), queue.settingsUnder(policy).copies()));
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
    replicas.led().forEach(shard -> shard.define(queue));
  }

  @Override
  public void queueRemoved(Queue queue) {
    replicas.led().forEach(shard -> shard.forget(queue.id()));
  }

  void stopLocal() {
    local.stop();
  }
}
