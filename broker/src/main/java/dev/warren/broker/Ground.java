package dev.warren.broker;

import dev.warren.broker.counting.Counters;
import dev.warren.broker.message.DropCounts;
import dev.warren.broker.pressure.Alarms;
import dev.warren.broker.shard.ShardDirectory;
import dev.warren.broker.shard.Surroundings;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.TopologyLog;
import dev.warren.storage.DataDirectory;
import java.time.InstantSource;
import java.util.function.Consumer;

/**
 * What a {@link Backbone} is built on.
 *
 * @param topology empty, for the backbone to fill
 * @param shards how many shards this node's own queues are spread over
 * @param onObstacleChange to run when {@link Backbone#obstacle} has changed
 * @param onClosed to run when {@link Backbone#closedBecause} has become set
 */
public record Ground(
    String nodeName,
    DataDirectory directory,
    Topology topology,
    int shards,
    DropCounts drops,
    Counters counters,
    InstantSource clock,
    Alarms alarms,
    Runnable onObstacleChange,
    Runnable onClosed,
    Consumer<Throwable> onFailure) {
  public Surroundings surroundings(TopologyLog log, ShardDirectory directoryOfShards) {
    return new Surroundings(topology, log, directoryOfShards, directory, drops, counters, clock);
  }
}
