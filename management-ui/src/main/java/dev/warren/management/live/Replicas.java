package dev.warren.management.live;

import dev.warren.broker.node.Nodes;
import dev.warren.broker.report.NodeReport;
import dev.warren.queues.definition.QueueDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Says which nodes hold each shard, and how its copies are doing, as of one request. */
final class Replicas {
  /** A copy further behind than this would hold up a new majority while it catches up. */
  private static final long CAUGHT_UP_ENTRIES = 64;

  private final Nodes nodes;
  private final Map<String, List<Nodes.Copy>> reported = new HashMap<>();
  private final Map<String, List<String>> holders = new HashMap<>();

  Replicas(Nodes nodes, List<NodeReport> reports) {
    this.nodes = nodes;
    for (NodeReport report : reports) {
      for (Nodes.Mirrors mirrors : report.mirrors()) {
        // A deposed leader may not know yet. It hears from fewer followers.
        reported.merge(mirrors.shard(), mirrors.copies(), (a, b) -> online(a) >= online(b) ? a : b);
      }
    }
  }

  private static long online(List<Nodes.Copy> copies) {
    return copies.stream().filter(Nodes.Copy::online).count();
  }

  static boolean isCaughtUp(Nodes.Copy copy) {
    return copy.online() && copy.lagEntries() <= CAUGHT_UP_ENTRIES;
  }

  List<String> holders(String shard) {
    return holders.computeIfAbsent(shard, nodes::holders);
  }

  /**
   * Returns the copies as the leader sees them, its own first. Empty if there is no leader or no
   * replication.
   */
  List<Nodes.Copy> copies(String shard) {
    return reported.getOrDefault(shard, List.of());
  }

  boolean isLeaderless(QueueDefinition queue) {
    return queue.outlivesRestart()
        && queue.shards().stream()
            .anyMatch(
                shard ->
                    holders(shard).size() > 1
                        && online(copies(shard)) * 2 <= holders(shard).size());
  }

  /** Whether the queue would be without a majority if this node stopped now. */
  boolean needs(String node, QueueDefinition queue) {
    return queue.outlivesRestart() && queue.shards().stream().anyMatch(shard -> needs(node, shard));
  }

  private boolean needs(String node, String shard) {
    long others =
        copies(shard).stream()
            .filter(copy -> !copy.node().equals(node) && isCaughtUp(copy))
            .count();
    return holders(shard).contains(node) && others * 2 <= holders(shard).size();
  }
}
