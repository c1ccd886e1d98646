package dev.warren.broker.insight;

import dev.warren.broker.shard.Scrubbed;
import java.util.List;

/** How far one node has come with erasures, in each shard that it has a copy of. */
public record Scrubbing(String node, List<Scrubbed> shards) {}
