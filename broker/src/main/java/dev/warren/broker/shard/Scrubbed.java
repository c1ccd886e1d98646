package dev.warren.broker.shard;

/**
 * How far one copy of a shard has come with its erasures.
 *
 * @param tagged whether it has ever stored a record of a keyed stream
 * @param upTo the number of the last erasure whose bytes are gone from this node
 */
public record Scrubbed(String shard, boolean tagged, long upTo) {}
