package dev.warren.broker.shard;

import dev.warren.broker.counting.Counters;
import dev.warren.broker.message.DropCounts;
import dev.warren.broker.topology.Topology;
import dev.warren.broker.topology.TopologyLog;
import dev.warren.storage.Disk;
import java.time.InstantSource;

/** What a shard needs of its node. */
public record Surroundings(
    Topology topology,
    TopologyLog topologyLog,
    ShardDirectory shards,
    Disk disk,
    DropCounts drops,
    Counters counters,
    InstantSource clock) {}
