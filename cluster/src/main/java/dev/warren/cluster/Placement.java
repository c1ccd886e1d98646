package dev.warren.cluster;

import dev.warren.broker.topology.Queue;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.ShardNames;
import dev.warren.cluster.topology.Roster;
import dev.warren.cluster.topology.TopologyGroup;
import dev.warren.queues.definition.Copies;
import dev.warren.queues.definition.QueueDefinition;
import dev.warren.queues.request.ShardDirectory;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Chooses the Raft group for a durable queue. A virtual host's queues stay together for a turn, or
 * until their group is busy, so that a fan-out replicates each body once. A group's nodes are
 * neighbours in name order, so a cluster needs few groups however many queues it has.
 */
final class Placement {
  private record Kind(String vhost, Copies copies) {}

  private final String self;
  private final int groupsPerLeader;
  private final TopologyGroup topology;
  private final Map<Kind, String> preferred = new HashMap<>();

  /** How many queues of each virtual host each group has. */
  private Map<String, Map<String, Integer>> queues = new TreeMap<>();

  Placement(String self, int groupsPerLeader, TopologyGroup topology) {
    this.self = self;
    this.groupsPerLeader = groupsPerLeader;
    this.topology = topology;
  }

  synchronized String next(String vhost, Copies copies) {
    Roster roster = topology.roster();
    Kind kind = new Kind(vhost, copies);
    List<String> used =
        queues.keySet().stream()
            .filter(each -> queuesIn(each, vhost) > 0 && fits(roster, each, copies))
            .sorted(Comparator.comparing(each -> -queuesIn(each, vhost)))
            .toList();
    // The queues spread over as many groups as a node has threads for.
    int fewestTurns =
        used.size() < groupsPerLeader ? 0 : turnsOf(used.get(groupsPerLeader - 1), vhost);
    String shard =
        Stream.concat(
                Stream.ofNullable(preferred.get(kind)).filter(each -> fits(roster, each, copies)),
                used.stream())
            .filter(
                each ->
                    canServe(each)
                        && !isBusy(each)
                        && turnsOf(each, vhost) <= fewestTurns
                        && !leavesOutEmptyNode(roster, each, copies))
            .findFirst()
            .orElseGet(() -> leastUsed(roster, vhost, copies));
    preferred.put(kind, shard);
    // Count the queue at once, or all virtual hosts of an import would go to one group.
    queues.computeIfAbsent(shard, first -> new HashMap<>()).merge(vhost, 1, Integer::sum);
    return shard;
  }

  /** Returns the least used group. In a tie, it prefers one that this node would lead. */
  private String leastUsed(Roster roster, String vhost, Copies copies) {
    List<String> nodes = roster.staying();
    List<String> shards = new ArrayList<>();
    for (int number = 0; number < groupsPerLeader; number++) {
      for (int offset = 0; offset < nodes.size(); offset++) {
        shards.add(
            ShardNames.replicatedOn(ring(roster, copies, nodes.indexOf(self) + offset), number));
      }
    }
    return shards.stream()
        .min(
            Comparator.comparing((String each) -> !canServe(each))
                .thenComparing(this::isBusy)
                .thenComparing(
                    each -> ShardNames.nodes(each).stream().mapToInt(this::copiesOn).sum())
                .thenComparing(each -> turnsOf(each, vhost))
                .thenComparing(each -> queues.getOrDefault(each, Map.of()).size()))
        .orElseThrow();
  }

  /**
   * Returns whether a node outside the group has less than half as many queues as each node in it.
   */
  private boolean leavesOutEmptyNode(Roster roster, String shard, Copies copies) {
    List<String> nodes = ShardNames.nodes(shard);
    int fewest = nodes.stream().mapToInt(this::copiesOn).min().orElseThrow();
    return copies.nodes().isEmpty()
        && roster.staying().stream()
            .anyMatch(node -> !nodes.contains(node) && 2 * copiesOn(node) < fewest);
  }

  private int queuesIn(String shard, String vhost) {
    return queues.getOrDefault(shard, Map.of()).getOrDefault(vhost, 0);
  }

  private int turnsOf(String shard, String vhost) {
    return queuesIn(shard, vhost) / ShardDirectory.QUEUES_PER_TURN;
  }

  private int copiesOn(String node) {
    return queues.entrySet().stream()
        .filter(group -> ShardNames.nodes(group.getKey()).contains(node))
        .flatMap(group -> group.getValue().values().stream())
        .reduce(0, Integer::sum);
  }

  private boolean canServe(String shard) {
    List<String> nodes = ShardNames.nodes(shard);
    return 2 * nodes.stream().filter(topology.leases::isLive).count() > nodes.size();
  }

  private boolean isBusy(String shard) {
    return ShardNames.nodes(shard).stream()
        .anyMatch(node -> topology.leases.reportOf(node).busyGroups().contains(shard));
  }

  void recount(Collection<Queue> all) {
    Map<String, Map<String, Integer>> counted = new TreeMap<>();
    for (Queue queue : all) {
      QueueDefinition now = queue.definition();
      if (ShardNames.isReplicated(now.shard())) {
        counted
            .computeIfAbsent(now.shard(), first -> new HashMap<>())
            .merge(now.vhost(), 1, Integer::sum);
      }
    }
    synchronized (this) {
      queues = counted;
      preferred
          .keySet()
          .removeIf(
              kind -> counted.values().stream().noneMatch(group -> group.containsKey(kind.vhost)));
    }
  }

  /**
   * Returns the shard that a durable queue should be in, which is its present one if that will do.
   */
  String wanted(Queue queue) {
    Roster roster = topology.roster();
    String shard = queue.definition().shard();
    Copies copies = queue.settings().copies();
    if (fits(roster, shard, copies)) {
      return shard;
    }
    List<String> kept = kept(roster, shard);
    int start =
        kept.isEmpty()
            ? queue.definition().vhost().hashCode()
            : roster.staying().indexOf(kept.get(0));
    return ShardNames.replicatedOn(ring(roster, copies, start), 0);
  }

  /**
   * Returns whether the shard has the copies asked for. Its name may include a departed node that
   * nothing can replace.
   */
  private static boolean fits(Roster roster, String shard, Copies copies) {
    List<String> kept = kept(roster, shard);
    return kept.size() == Math.min(copies.count(), roster.staying().size())
        && ShardNames.nodes(shard).size() <= copies.count()
        && kept.containsAll(named(roster, copies));
  }

  private static List<String> kept(Roster roster, String shard) {
    return ShardNames.isReplicated(shard)
        ? ShardNames.nodes(shard).stream().filter(roster.staying()::contains).toList()
        : List.of();
  }

  private static List<String> ring(Roster roster, Copies copies, int start) {
    List<String> nodes = new ArrayList<>(roster.staying());
    Collections.rotate(nodes, -Math.floorMod(start, nodes.size()));
    List<String> named = named(roster, copies);
    nodes.sort(Comparator.comparing(node -> !named.contains(node)));
    return nodes.subList(0, Math.min(copies.count(), nodes.size()));
  }

  /** A policy names a node by its name, or as RabbitMQ does: {@code rabbit@host}. */
  private static List<String> named(Roster roster, Copies copies) {
    if (copies.nodes().isEmpty()) {
      return List.of();
    }
    return roster.members(roster.staying()).stream()
        .filter(
            member ->
                copies.nodes().stream()
                    .anyMatch(
                        name ->
                            name.equals(member.name())
                                || name.endsWith("@" + member.name())
                                || name.endsWith("@" + member.host())))
        .map(Member::name)
        .limit(copies.count())
        .toList();
  }
}
