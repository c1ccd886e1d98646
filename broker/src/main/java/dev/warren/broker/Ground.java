package dev.warren.broker;

import dev.warren.broker.counting.Counters;
import dev.warren.broker.message.DropCounts;
import dev.warren.broker.shard.ShardDirectory;
import dev.warren.broker.shard.Surroundings;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.TopologyLog;
import dev.warren.storage.Disk;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Backbone} is built on.
 *
 * @param topology empty, for the backbone to fill
 * @param shards how many shards this node's own queues are spread over
 * @param alarm why this node is short of disk or memory, or null
 * @param onObstacleChange to run when {@link Backbone#obstacle} has changed
 * @param onClosed to run when {@link Backbone#closedBecause} has become set
 */
public record Ground(
    String nodeName,
    Path data,
    Disk disk,
    Topology topology,
    int shards,
    DropCounts drops,
    Counters counters,
    InstantSource clock,
    Supplier<@Nullable String> alarm,
    Runnable onObstacleChange,
    Runnable onClosed,
    Consumer<Throwable> onFailure) {
  public Surroundings surroundings(TopologyLog log, ShardDirectory directoryOfShards) {
    return new Surroundings(topology, log, directoryOfShards, disk, drops, counters, clock);
  }
}
