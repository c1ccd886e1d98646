package dev.warren.cluster;

import dev.warren.cluster.net.Network;
import dev.warren.cluster.net.Service;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decides which nodes a new cluster would have: those in the settings, and all that discovery has
 * ever shown to this run.
 *
 * <p>DNS may show each node a different part of the truth. So discovered nodes found a cluster only
 * once all of them name the same founders. A node's list only grows, so two lists that it has
 * agreed to cannot have different first nodes that both go on to found.
 */
final class Founders {
  private static final long SEARCH_INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(500);

  private final ClusterOptions options;
  private final Network network;
  private final SortedSet<String> names;
  private volatile List<String> gaps = List.of();
  private long nextSearchNs = System.nanoTime();

  Founders(ClusterOptions options, Network network) {
    this.options = options;
    this.network = network;
    names = new ConcurrentSkipListSet<>(options.nodes().keySet());
    // A node that still misses a peer agrees to no list, or a slow starter would be left out.
    network.control.offer(
        Service.LIST_FOUNDERS,
        none -> CompletableFuture.completedFuture(gaps.isEmpty() ? encoded() : new byte[0]));
  }

  private byte[] encoded() {
    return String.join(" ", names).getBytes(StandardCharsets.UTF_8);
  }

  /** Searches again if that is due, dials what it finds, and returns all names. */
  Set<String> refresh() {
    Discovery discovery = options.discovery();
    if (discovery != null && System.nanoTime() - nextSearchNs >= 0) {
      PeerSearch search = PeerSearch.run(discovery, network);
      nextSearchNs = System.nanoTime() + SEARCH_INTERVAL_NS;
      // In this order, no peer is given a list that this node knows to be incomplete.
      gaps = search.gaps().isEmpty() ? gaps : search.gaps();
      names.addAll(search.nodes().keySet());
      gaps = search.gaps();
      search
          .nodes()
          .forEach(
              (node, found) -> {
                if (!node.equals(options.name())) {
                  network.dial(node, found.address());
                }
              });
    }
    return names;
  }

  /**
   * Returns why discovery does not allow a new cluster yet, or null.
   *
   * @param listOf asks a node for its {@link Service#LIST_FOUNDERS}
   */
  @Nullable String obstacle(Function<String, byte[]> listOf) {
    Discovery discovery = options.discovery();
    if (discovery == null) {
      return null;
    } else if (!gaps.isEmpty()) {
      return String.join(", ", gaps);
    } else if (names.size() < discovery.size()) {
      return "%d of the %d nodes of cluster_formation.target_cluster_size_hint are found"
          .formatted(names.size(), discovery.size());
    }
    return names.stream()
        .filter(
            node -> !node.equals(options.name()) && !Arrays.equals(listOf.apply(node), encoded()))
        .findFirst()
        .map(node -> node + " has not found the same nodes as this one, which are " + names)
        .orElse(null);
  }
}
