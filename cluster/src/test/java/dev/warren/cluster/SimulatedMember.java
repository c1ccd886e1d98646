package dev.warren.cluster;

import dev.warren.broker.node.NodeResources;
import dev.warren.broker.node.NodeRuntime;
import dev.warren.cluster.net.ClusterOrigin;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.Platform;
import dev.warren.cluster.raft.Replica;
import dev.warren.cluster.topology.Proposer;
import dev.warren.cluster.topology.RosterChange;
import dev.warren.cluster.topology.TopologyGroup;
import dev.warren.codec.record.RecordCodec;
import dev.warren.queues.journal.ShardSizes;
import dev.warren.storage.Disk;
import dev.warren.storage.Snapshots;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Opens a {@link Cluster} as a node does, but on the simulator's platform and without blocking. */
public final class SimulatedMember {
  private final NodeIdentity identity;
  private final Cluster cluster;

  public SimulatedMember(
      ClusterOptions options,
      NodeResources resources,
      ClusterOrigin origin,
      Platform platform,
      ShardSizes sizes)
      throws IOException {
    identity =
        NodeIdentity.open(
            resources.data(), resources.disk(), options.name(), resources.clock().millis());
    identity.join(origin);
    cluster = new Cluster(options, resources, identity, platform, () -> {}, sizes);
  }

  /** Gives an empty directory its identity, which would otherwise not follow from the seed. */
  public static void format(Path data, String name, String id) throws IOException {
    var identity = new NodeIdentity.Stored(name, id, null, 0, List.of(), false);
    Snapshots.save(
        data.resolve("cluster.forming").resolve("identity"),
        Unpooled.wrappedBuffer(RecordCodec.toBytes(identity)),
        Disk.UNWATCHED);
  }

  public CompletableFuture<Void> start() throws IOException {
    return cluster.start(identity);
  }

  public NodeRuntime runtime() {
    return cluster;
  }

  /** By the name of their group. */
  public Map<String, Replica> replicas() {
    Map<String, Replica> all = new TreeMap<>();
    all.put(TopologyGroup.NAME, cluster.topology.replica);
    cluster.shards.groups().forEach(group -> all.put(group.name(), group.replica));
    return all;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The caller looks at the members.
  public void admit(Member member) {
    ((Proposer) cluster.topologyLog()).commit(List.of(new RosterChange.Admit(member)), List.of());
  }
}
