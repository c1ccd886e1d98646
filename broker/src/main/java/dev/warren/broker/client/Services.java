package dev.warren.broker.client;

import dev.warren.broker.Backbone;
import dev.warren.broker.counting.Counters;
import dev.warren.broker.mesh.Mesh;
import dev.warren.broker.message.DropCounts;
import dev.warren.broker.pressure.Alarms;
import dev.warren.broker.pressure.Budget;
import dev.warren.broker.pressure.InFlight;
import dev.warren.broker.shard.ShardDirectory;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.TopologyLog;
import java.time.InstantSource;

/**
 * What all sessions of a node share.
 *
 * @param transactions the memory for messages that await a commit
 */
public record Services(
    Topology topology,
    Backbone backbone,
    ClientLimits limits,
    Alarms alarms,
    InFlight inFlight,
    Budget transactions,
    DropCounts drops,
    Counters counters,
    InstantSource clock,
    Mesh mesh) {
  public TopologyLog topologyLog() {
    return backbone.topologyLog();
  }

  public ShardDirectory shards() {
    return backbone.shards();
  }
}
