package dev.warren.cluster;

import dev.warren.broker.Backbone;
import dev.warren.broker.Ground;
import dev.warren.broker.shard.ShardSizes;
import dev.warren.cluster.net.Founding;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.Platform;
import dev.warren.cluster.raft.Replica;
import dev.warren.cluster.topology.Proposer;
import dev.warren.cluster.topology.RosterChange;
import dev.warren.cluster.topology.TopologyGroup;
import dev.warren.codec.record.RecordCodec;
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
  private final Membership membership;
  private final Cluster cluster;

  public SimulatedMember(
      ClusterOptions options, Ground ground, Founding founding, Platform platform, ShardSizes sizes)
      throws IOException {
    membership =
        Membership.open(ground.data(), ground.disk(), options.name(), ground.clock().millis());
    membership.join(founding);
    cluster = new Cluster(options, ground, membership, platform, () -> {}, sizes);
  }

  /** Gives an empty directory its identity, which would otherwise not follow from the seed. */
  public static void format(Path data, String name, String id) throws IOException {
    var identity = new Membership.Stored(name, id, null, 0, List.of(), false);
    Snapshots.save(
        data.resolve("cluster.forming").resolve("identity"),
        Unpooled.wrappedBuffer(RecordCodec.toBytes(identity)),
        Disk.UNWATCHED);
  }

  public CompletableFuture<Void> start() throws IOException {
    return cluster.start(membership);
  }

  public Backbone backbone() {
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
