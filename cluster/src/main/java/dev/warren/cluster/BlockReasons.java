package dev.warren.cluster;

import dev.warren.broker.node.NodeResources;
import dev.warren.broker.topology.Queue;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.ShardNames;
import dev.warren.cluster.raft.GroupFiles;
import dev.warren.cluster.topology.TopologyGroup;
import dev.warren.concurrent.LogEvents;
import dev.warren.queues.definition.QueueDefinition;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether the cluster's state must block this node's publishers, and gives the reason for
 * {@code connection.blocked}.
 */
final class BlockReasons {
  private static final String NO_MAJORITY = "this node cannot reach a majority of its cluster";

  private final String self;
  private final NodeResources resources;
  private final TopologyGroup group;
  private volatile @Nullable String otherReason;
  private volatile @Nullable String announced;

  /**
   * Stays true once set, since only a single node that seeds a cluster brings unreplicated durable
   * queues.
   */
  private boolean allMirrored;

  BlockReasons(String self, NodeResources resources, TopologyGroup group) {
    this.self = self;
    this.resources = resources;
    this.group = group;
  }

  /**
   * Returns the reason, or null. It checks the lease each time, so a node that was frozen routes
   * nothing on waking.
   */
  @Nullable String current() {
    return group.leases.holdsOwn() ? otherReason : NO_MAJORITY;
  }

  boolean isUnannounced() {
    return !Objects.equals(current(), announced);
  }

  synchronized void refresh() {
    allMirrored =
        allMirrored
            || resources.topology().queues().stream().allMatch(BlockReasons::isMirroredIfDurable);
    otherReason =
        allMirrored
            ? alarmElsewhere()
            : "the first node's queues are being copied to their mirrors";
    String now = current();
    if (!Objects.equals(now, announced)) {
      announced = now;
      if (now == null) {
        LogEvents.of("cluster.unblocked").info("Publishers go on");
      } else {
        LogEvents.of("cluster.blocked").warn("Publishers are blocked: {}", now);
      }
      resources.onBlockReasonChange().run();
    }
  }

  private static boolean isMirroredIfDurable(Queue queue) {
    QueueDefinition now = queue.definition();
    return !now.outlivesRestart() || now.shards().stream().allMatch(ShardNames::isReplicated);
  }

  /** Returns another node's alarm, if some group has no healthy majority without that node. */
  private @Nullable String alarmElsewhere() {
    for (GroupFiles.Definition each : group.roster().groups()) {
      List<String> nodes =
          group.roster().members(ShardNames.nodes(each.name())).stream().map(Member::name).toList();
      long healthy =
          nodes.stream()
              .filter(node -> group.leases.isLive(node) && group.leases.alarmOf(node) == null)
              .count();
      for (String node : nodes) {
        String alarm = group.leases.alarmOf(node);
        if (alarm != null && !node.equals(self) && 2 * healthy <= nodes.size()) {
          return alarm + " on node " + node;
        }
      }
    }
    return null;
  }
}
