package dev.warren.queues.journal;

/**
 * How far one replica of a shard has come in scrubbing erased records from its files.
 *
 * @param tagged whether it has ever stored a record of a keyed stream
 * @param upTo the number of the last erasure whose bytes are gone from this node
 */
public record ScrubProgress(String shard, boolean tagged, long upTo) {}
