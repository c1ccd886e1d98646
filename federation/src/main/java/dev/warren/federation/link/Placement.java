package dev.warren.federation.link;

import dev.warren.broker.node.Nodes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides which links this node should run, given what the other nodes have just reported. A link
 * stays where it runs. One that runs nowhere goes to the highest ranked of the nodes that know it.
 */
final class Placement {
  /**
   * A node's links, by the hashes of their ids.
   *
   * @param available whether it may run any
   */
  record NodeLinks(boolean available, Set<Long> known, Set<Long> running) {}

  private final String self;
  private final Map<String, Optional<NodeLinks>> others;

  Placement(String self, Map<String, Optional<NodeLinks>> others) {
    this.self = self;
    this.others = others;
  }

  /** Why this node may run no links, or null. */
  static @Nullable String unavailableReason(Nodes nodes) {
    List<Nodes.Status> all = nodes.all();
    if (nodes.isDraining()) {
      return "node " + nodes.self() + " is drained";
    } else if (2 * all.stream().filter(Nodes.Status::running).count() <= all.size()) {
      return "node " + nodes.self() + " does not reach a majority of its cluster";
    }
    return null;
  }

  static long hash(LinkId link) {
    return LinkRecords.hash(link.key());
  }

  boolean isAlone() {
    return others.isEmpty();
  }

  /** Whether every running node has answered. A silent one may be running anything. */
  boolean isCertain() {
    return others.values().stream().allMatch(Optional::isPresent);
  }

  /**
   * Whether every node is available. One that is down or still starting may have any link in its
   * files.
   */
  boolean allNodesAvailable(Nodes nodes) {
    return others.size() == nodes.all().size() - 1
        && others.values().stream()
            .allMatch(links -> links.filter(NodeLinks::available).isPresent());
  }

  /** Whether it is up to this node to clean up after a link that it does not know. */
  boolean shouldSweep(LinkId id) {
    return !isKnownElsewhere(id) && !isOutranked(id, links -> true);
  }

  boolean shouldStart(LinkId id) {
    long link = hash(id);
    return isCertain()
        && !anyOther(links -> links.running.contains(link))
        && !isOutranked(id, links -> links.available && links.known.contains(link));
  }

  /** Whether to stop a link that a higher ranked node runs too, as after a partition. */
  boolean shouldYield(LinkId id) {
    return isOutranked(id, links -> links.available && links.running.contains(hash(id)));
  }

  boolean isKnownElsewhere(LinkId id) {
    return anyOther(links -> links.known.contains(hash(id)));
  }

  private boolean anyOther(Predicate<NodeLinks> test) {
    return others.values().stream().flatMap(Optional::stream).anyMatch(test);
  }

  private boolean isOutranked(LinkId id, Predicate<NodeLinks> rival) {
    return others.entrySet().stream()
        .anyMatch(
            other ->
                other.getValue().filter(rival).isPresent()
                    && rank(other.getKey(), id) > rank(self, id));
  }

  private static long rank(String node, LinkId id) {
    return LinkRecords.hash(node + "\0" + id.key());
  }
}
