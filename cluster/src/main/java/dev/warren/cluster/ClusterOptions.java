package dev.warren.cluster;

import dev.warren.cluster.net.Network;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.Objects;

/**
 * How a node finds its cluster.
 *
 * @param nodes this node and others, by name. Their host names are looked up at each dial.
 */
public record ClusterOptions(String name, Map<String, InetSocketAddress> nodes, String secret) {
  public InetSocketAddress ownAddress() {
    return Objects.requireNonNull(nodes.get(name));
  }

  /** Opens this node's port, and dials the others. */
  void connect(Network network) throws IOException {
    network.listen(ownAddress());
    nodes.forEach(
        (node, address) -> {
          if (!node.equals(name)) {
            network.dial(node, address);
          }
        });
  }

  @Override
  public String toString() {
    return "ClusterOptions[" + name + ", " + nodes + "]";
  }
}
