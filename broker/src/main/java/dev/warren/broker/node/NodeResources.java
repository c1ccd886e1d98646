package dev.warren.broker.node;

import dev.warren.broker.counting.Counters;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.TopologyLog;
import dev.warren.queues.message.DropCounts;
import dev.warren.queues.request.ShardDirectory;
import dev.warren.queues.shard.ShardEnvironment;
import dev.warren.storage.Disk;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the broker gives its {@link NodeRuntime} to open with.
 *
 * @param topology empty, for the runtime to fill
 * @param shards how many shards this node's own queues are spread over
 * @param alarm why this node is short of disk or memory, or null
 * @param onBlockReasonChange to run when {@link NodeRuntime#blockReason} has changed
 * @param onClosed to run when {@link NodeRuntime#closedBecause} has become set
 */
public record NodeResources(
    String nodeName,
    Path data,
    Disk disk,
    Topology topology,
    int shards,
    DropCounts drops,
    Counters counters,
    InstantSource clock,
    Supplier<@Nullable String> alarm,
    Runnable onBlockReasonChange,
    Runnable onClosed,
    Consumer<Throwable> onFailure) {
  public ShardEnvironment environment(TopologyLog log, ShardDirectory directoryOfShards) {
    return new ShardEnvironment(
        new TopologyCatalog(topology, log, directoryOfShards),
        topology.erasures().keys(),
        directoryOfShards,
        disk,
        drops,
        counters.deadLetters(),
        clock);
  }
}
