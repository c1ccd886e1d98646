package dev.warren.queues.definition;

import java.util.concurrent.TimeUnit;

/** How much of the trail each shard keeps. */
public record TrailLimits(long maxAgeMs, long maxBytes) {
  public static final TrailLimits DEFAULT = new TrailLimits(TimeUnit.DAYS.toMillis(7), 1L << 30);
}
