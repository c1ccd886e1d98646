package dev.warren.cluster;

import dev.warren.broker.policy.Copies;
import dev.warren.broker.topology.Queue;
import dev.warren.cluster.net.Member;
import dev.warren.cluster.net.ShardNames;
import dev.warren.cluster.topology.Roster;
import dev.warren.cluster.topology.TopologyGroup;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Chooses the nodes of a durable queue. They are neighbours in the order of names, so that a
 * cluster needs one group for each node and number of copies, however many queues it has.
 */
final class Placement {
  private final String self;
  private final TopologyGroup topology;
  private final Map<String, Integer> led = new HashMap<>();

  Placement(String self, TopologyGroup topology) {
    this.self = self;
    this.topology = topology;
  }

  /** The shard for a new queue: led by the node that leads fewest, and here if that is a tie. */
  synchronized String next(Copies copies) {
    Roster roster = topology.roster();
    List<String> nodes = roster.staying();
    List<String> ring =
        IntStream.range(0, nodes.size())
            .mapToObj(offset -> ring(roster, copies, nodes.indexOf(self) + offset))
            .min(
                Comparator.comparing((List<String> each) -> !canServe(each))
                    .thenComparing(each -> led.getOrDefault(each.get(0), 0)))
            .orElseThrow();
    // It counts at once, or all queues of an import would go to one node.
    led.merge(ring.get(0), 1, Integer::sum);
    return ShardNames.replicatedOn(ring);
  }

  private boolean canServe(List<String> ring) {
    return 2 * ring.stream().filter(topology.leases::isLive).count() > ring.size();
  }

  /** Counts afresh how many queues prefer each node as their leader. */
  void recount(Collection<Queue> queues) {
    Map<String, Integer> byShard = new HashMap<>();
    queues.forEach(queue -> byShard.merge(queue.definition().shard(), 1, Integer::sum));
    byShard.keySet().removeIf(shard -> !ShardNames.isReplicated(shard));
    synchronized (this) {
      led.clear();
      byShard.forEach(
          (shard, count) -> led.merge(ShardNames.nodes(shard).get(0), count, Integer::sum));
    }
  }

  /** The shard that a durable queue should be in: its present one, if that will do. */
  String wanted(Queue queue) {
    Roster roster = topology.roster();
    String shard = queue.definition().shard();
    Copies copies = queue.settings().copies();
    List<String> staying = roster.staying();
    List<String> present = ShardNames.isReplicated(shard) ? ShardNames.nodes(shard) : List.of();
    List<String> kept = present.stream().filter(staying::contains).toList();
    // A node that has left may stay in the name, if there is no other to take its place.
    if (kept.size() == Math.min(copies.count(), staying.size())
        && present.size() <= copies.count()
        && kept.containsAll(named(roster, copies))) {
      return shard;
    }
    int start = kept.isEmpty() ? Long.hashCode(queue.id()) : staying.indexOf(kept.get(0));
    return ShardNames.replicatedOn(ring(roster, copies, start));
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
