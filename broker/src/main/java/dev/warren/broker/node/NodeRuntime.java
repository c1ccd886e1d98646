package dev.warren.broker.node;

import dev.warren.broker.topology.TopologyLog;
import dev.warren.queues.request.ShardDirectory;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Runs a broker's topology log and shards. A single node commits them to its own disk, and a
 * cluster replicates them.
 */
public interface NodeRuntime extends Closeable {
  interface Factory {
    /** Returns once the topology is current and the shards can be reached. */
    NodeRuntime open(NodeResources resources) throws IOException;
  }

  TopologyLog topologyLog();

  ShardDirectory shards();

  /** Returns why this node must block publishers, apart from its own alarms, or null. */
  @Nullable String blockReason();

  Nodes nodes();

  /** Returns why this node must have no clients, or null. */
  default @Nullable String closedBecause() {
    return nodes().isDraining() ? "node " + nodes().self() + " is drained for maintenance" : null;
  }
}
