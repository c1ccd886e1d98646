package dev.warren.broker.report;

import dev.warren.queues.journal.ScrubProgress;
import java.util.List;

/** How far one node has come with erasures, in each shard that it has a copy of. */
public record ScrubReport(String node, List<ScrubProgress> shards) {}
