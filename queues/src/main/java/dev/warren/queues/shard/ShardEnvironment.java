package dev.warren.queues.shard;

import dev.warren.queues.definition.QueueCatalog;
import dev.warren.queues.message.DropCounts;
import dev.warren.queues.request.ShardDirectory;
import dev.warren.queues.state.ErasedKeys;
import dev.warren.storage.Disk;
import java.time.InstantSource;

/**
 * What a node gives each of its shards.
 *
 * @param drops counts the messages that are dropped
 * @param deadLettered counts those that are dead-lettered or parked instead
 */
public record ShardEnvironment(
    QueueCatalog catalog,
    ErasedKeys erased,
    ShardDirectory shards,
    Disk disk,
    DropCounts drops,
    DropCounts deadLettered,
    InstantSource clock) {}
