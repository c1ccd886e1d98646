package dev.warren.cluster.forward;

import dev.warren.broker.node.NodeResources;
import dev.warren.cluster.net.LinkSet;
import dev.warren.cluster.net.Loop;
import dev.warren.cluster.net.Network;
import dev.warren.cluster.net.Platform;
import dev.warren.cluster.net.ShardNames;
import dev.warren.cluster.topology.TopologyGroup;
import dev.warren.queues.request.ShardPort;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;

/**
 * Keeps a {@link Forwarder} for each shard that this node uses. A shard that is replicated here
 * gets its own loop, and the rest share a few. Any thread may call this.
 */
public final class ShardForwarding {
  private final String self;
  private final Platform platform;
  private final Network network;
  private final TopologyGroup topology;
  private final NodeResources resources;
  private final Map<String, Forwarder> forwarders = new ConcurrentSkipListMap<>();
  private final Map<Integer, Loop> sharedLoops = new HashMap<>();

  public ShardForwarding(
      String self,
      Platform platform,
      Network network,
      TopologyGroup topology,
      NodeResources resources) {
    this.self = self;
    this.platform = platform;
    this.network = network;
    this.topology = topology;
    this.resources = resources;
    network.findLinkSetsWith(
        name ->
            ShardNames.isBare(name)
                ? network.open(name, topology.linkSet.loop())
                : of(name).linkSet);
  }

  public ShardPort port(String shard) {
    return of(shard).route;
  }

  public Forwarder of(String shard) {
    Forwarder known = forwarders.get(shard);
    return known != null ? known : open(shard);
  }

  private synchronized Forwarder open(String shard) {
    Forwarder forwarder = forwarders.get(shard);
    if (forwarder == null) {
      List<String> nodes = ShardNames.nodes(shard);
      Loop loop =
          ShardNames.isReplicated(shard) && nodes.contains(self)
              ? platform.newLoop("shard-" + shard)
              : sharedLoops.computeIfAbsent(
                  forwarders.size() % resources.shards(),
                  number -> platform.newLoop("forwarding-" + number));
      LinkSet linkSet = network.open(shard, loop);
      forwarder =
          new Forwarder(
              linkSet,
              network,
              topology,
              platform.random().nextLong(1, Long.MAX_VALUE),
              resources.clock());
      linkSet.listen(forwarder);
      nodes.forEach(linkSet::dial);
      forwarders.put(shard, forwarder);
    }
    return forwarder;
  }

  /**
   * Answers the requests that wait for a shard with no leader, if {@code isGone} says that it never
   * will have one.
   */
  public void answerForLostShards(Predicate<String> isGone) {
    forwarders.forEach(
        (shard, forwarder) -> {
          if (forwarder.route.isWaitingForLeader()) {
            forwarder
                .linkSet
                .loop()
                .execute(
                    () -> {
                      if (forwarder.route.isWaitingForLeader() && isGone.test(shard)) {
                        forwarder.route.answerForLostShard();
                      }
                    });
          }
        });
  }

  /** Returns whether every request has been answered. It waits for each loop. */
  public boolean isIdle() {
    return forwarders.values().stream()
        .allMatch(
            each -> CompletableFuture.supplyAsync(each.route::isIdle, each.linkSet.loop()).join());
  }
}
