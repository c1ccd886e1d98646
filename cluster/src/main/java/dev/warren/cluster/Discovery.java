package dev.warren.cluster;

import java.net.InetSocketAddress;
import java.util.List;

/**
 * Where a node looks for its peers when its settings do not list them.
 *
 * @param hosts names whose addresses are those of nodes. No cluster is founded while one is unknown
 * @param optionalHosts the same, for nodes that may not exist
 * @param size how many nodes it takes to found a cluster
 * @param listener this node's cluster port, whose number is the same on every node
 */
public record Discovery(
    List<String> hosts, List<String> optionalHosts, int size, InetSocketAddress listener) {}
