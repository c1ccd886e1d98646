package dev.warren.broker.node;

import dev.warren.broker.topology.TopologyLog;
import dev.warren.queues.request.ShardDirectory;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** What makes a broker's topology and queues durable: its own disk, or a cluster. */
public interface NodeRuntime extends Closeable {
  interface Factory {
    /** Returns once the topology is current and the shards can be reached. */
    NodeRuntime open(NodeResources resources) throws IOException;
  }

  TopologyLog topologyLog();

  ShardDirectory shards();

  /** Why this node must not take publishes, apart from its own alarms, or null. */
  @Nullable String obstacle();

  Nodes nodes();

  /** Why this node must have no clients, or null. */
  default @Nullable String closedBecause() {
    return nodes().isDraining() ? "node " + nodes().self() + " is drained for maintenance" : null;
  }
}
